#include "zk/write/topic_names.h"

#include <algorithm>
#include <utility>

#include "cluster/resources/topic_name.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {

Result<TopicNames> TopicNames::read(Client& client) {
  const auto topics = list_required(client, paths::topics);
  if (!topics) return fail(topics.error());
  auto configured = list_required(client, paths::topic_configs);
  if (!configured) return fail(configured.error());
  TopicNames names;
  for (const std::string& name : *topics)
    names.by_collision_key_.emplace(collision_key(name), name);
  names.configured_ = std::move(*configured);
  return names;
}

bool TopicNames::may_have_nodes(const std::string& name) const {
  return by_collision_key_.contains(collision_key(name)) ||
         std::ranges::binary_search(configured_, name);
}

std::optional<std::string> TopicNames::reserve(const std::string& name) {
  const std::string& holder = by_collision_key_.emplace(collision_key(name), name).first->second;
  if (holder == name) return std::nullopt;
  return holder;
}

}  // namespace topickeeper::zk

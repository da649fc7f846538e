#include "zk/write/topic_names.h"

#include <algorithm>
#include <array>
#include <iterator>

#include "cluster/resources/topic_name.h"
#include "zk/read/cluster_read.h"

namespace topickeeper::zk {

Result<void> TopicNames::refresh(Client& client) {
  // Read before the listings, so that a change between the two shows next time.
  const auto parents = client.get(std::array{paths::topics, paths::topic_configs});
  if (!parents) return fail(parents.error());
  std::vector<Generation> now;
  for (const Node& parent : *parents) now.push_back({parent.creation, parent.children_version});
  if (now == generations_) return {};

  const auto topics = list_required(client, paths::topics);
  const auto configs = topics ? list_required(client, paths::topic_configs) : topics;
  if (!configs) return fail(configs.error());
  *this = {};
  generations_ = std::move(now);
  for (const std::string& name : *topics) by_collision_key_.emplace(collision_key(name), name);
  std::ranges::set_difference(*configs, *topics,
                              std::inserter(leftover_configs_, leftover_configs_.end()));
  return {};
}

bool TopicNames::may_have_nodes(const std::string& name) const {
  return by_collision_key_.contains(collision_key(name)) || leftover_configs_.contains(name);
}

std::optional<std::string> TopicNames::take(const std::string& name) {
  const auto [taken, fresh] = by_collision_key_.emplace(collision_key(name), name);
  if (!fresh && taken->second != name) return taken->second;
  for (Generation& generation : generations_) ++generation.changes;
  return std::nullopt;
}

}  // namespace topickeeper::zk

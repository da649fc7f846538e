#include "zk/reader.h"

#include <algorithm>

#include "zk/records.h"
#include "zk/tree.h"

namespace topickeeper::zk {

Result<State> ZooKeeperReader::read_cluster() {
  auto tree = read_overview(*client_);
  if (!tree) return fail(tree.error());
  const auto listed = list_required(*client_, paths::topics);
  if (!listed) return fail(listed.error());
  std::vector<std::string> names;
  std::ranges::set_union(*listed, tree->deletions, std::back_inserter(names));
  return read_topics_into(*tree, *client_, names, KeepNodes::no)
      .and_then([&] { return read_records_into(*tree, *client_, std::array{std::string()}); })
      .map([&] { return std::move(tree->state); });
}

Result<State> ZooKeeperReader::read_some(std::span<const ResourceKey> resources) {
  auto tree = read_overview(*client_);
  if (!tree) return fail(tree.error());
  return read_resources_into(*tree, *client_, resources).map([&] {
    return std::move(tree->state);
  });
}

Result<void> ZooKeeperReader::read_health(std::span<const std::string> names, State& state) {
  return read_health_into(state, *client_, names);
}

std::vector<std::string> ZooKeeperReader::list_configured_topics() {
  return list_required(*client_, paths::topic_configs).value_or(std::vector<std::string>());
}

}  // namespace topickeeper::zk

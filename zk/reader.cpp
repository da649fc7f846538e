#include "zk/reader.h"

#include <algorithm>

#include "base/lookup.h"
#include "zk/tree.h"

namespace topickeeper::zk {

Result<State> ZooKeeperReader::read_cluster() {
  auto tree = read_overview(client_);
  if (!tree) return fail(tree.error());
  const auto listed = list_required(client_, paths::topics);
  if (!listed) return fail(listed.error());
  std::vector<std::string> names;
  std::ranges::set_union(*listed, tree->deletions, std::back_inserter(names));
  return read_topics_into(*tree, client_, names, KeepNodes::no).map([&] {
    return std::move(tree->state);
  });
}

Result<State> ZooKeeperReader::read_topics(std::span<const std::string> names) {
  auto tree = read_overview(client_);
  if (!tree) return fail(tree.error());
  return read_topics_into(*tree, client_, names, KeepNodes::no).map([&] {
    return std::move(tree->state);
  });
}

Result<void> ZooKeeperReader::read_health(std::span<const std::string> names, State& state) {
  std::vector<std::string> wanted;
  std::vector<PartitionHealth*> slots;
  for (const std::string& name : names) {
    const TopicState* topic = find_in(state.topics, name);
    if (!topic) continue;
    TopicHealth& health = state.health[name];
    health.resize(topic->assignment.size());
    for (int partition = 0; partition < count_of(health); ++partition) {
      wanted.push_back(paths::partition_state(name, partition));
      slots.push_back(&health[partition]);
    }
  }
  const auto nodes = client_.get(wanted);
  if (!nodes) return fail(nodes.error());
  for (size_t i = 0; i < slots.size(); ++i) {
    *slots[i] = decode_partition_state((*nodes)[i].data).value_or(PartitionHealth());
  }
  return {};
}

}  // namespace topickeeper::zk

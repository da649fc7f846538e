#include "planner/commands/leader_election.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

bool can_elect_preferred(const std::string& topic, int partition, const State& state) {
  const BrokerId preferred = state.topics.at(topic).assignment[partition].front();
  return state.brokers.contains(preferred) &&
         contains(state.health_of(topic, partition).in_sync, preferred);
}

void add_elections(const std::string& topic, std::span<const int> partitions, const State& state,
                   Plan& plan) {
  if (const auto has = state.capabilities.features.check(Feature::elections);
      !has && !partitions.empty()) {
    return plan.refusals.push_back({topic_key(topic), Rule::invalid_config,
                                    fmt::format("'{}': {}", topic, has.error().message),
                                    has.error().hint});
  }
  while (!partitions.empty()) {
    const auto some = partitions.first(std::min<size_t>(partitions.size(), max_elections_at_once));
    plan.add(ElectLeaders{topic, {some.begin(), some.end()}, state.topics.at(topic).identity});
    partitions = partitions.subspan(some.size());
  }
}

Result<PartitionsByTopic> select_partitions(const std::optional<PartitionsByTopic>& named,
                                            const State& state) {
  if (!named) {
    PartitionsByTopic all;
    for (const auto& [name, topic] : state.topics) {
      if (topic.deleting) continue;
      std::set<int>& partitions = all[name];
      for (int partition = 0; partition < count_of(topic.assignment); ++partition)
        partitions.insert(partition);
    }
    return all;
  }
  for (const auto& [name, partitions] : *named) {
    const TopicState* topic = find_in(state.topics, name);
    if (!topic || topic->deleting) return fail("topic '{}' does not exist", name);
    if (!topic->unreadable && *partitions.rbegin() >= count_of(topic->assignment)) {
      return fail("partition {}-{} does not exist: the topic has {}", name, *partitions.rbegin(),
                  topic->assignment.size());
    }
  }
  return *named;
}

Plan plan_elections(const PartitionsByTopic& partitions, const State& state) {
  Plan plan{.cluster_id = state.cluster_id, .from_manifests = false};
  for (const auto& [name, numbers] : partitions) {
    const TopicState& topic = state.topics.at(name);
    if (topic.unreadable) {
      plan.refusals.push_back({topic_key(name), Rule::unreadable,
                               fmt::format("'{}' cannot be read: {}", name, *topic.unreadable),
                               "repair it or grant access, then run again"});
      continue;
    }
    std::vector<int> to_elect;
    std::vector<std::string> unavailable;
    for (const int partition : numbers) {
      if (!can_elect_preferred(name, partition, state)) {
        unavailable.push_back(std::to_string(partition));
      } else if (state.health_of(name, partition).leader != topic.assignment[partition].front()) {
        to_elect.push_back(partition);
      }
    }
    add_elections(name, to_elect, state, plan);
    if (unavailable.empty()) continue;
    plan.refusals.push_back(
        {topic_key(name), Rule::busy,
         fmt::format("the preferred leader of partition {} of '{}' is down or out of sync",
                     join_some(unavailable, 20), name),
         "run again once topickeeper check shows that it is in sync"});
  }
  return plan;
}

}  // namespace topickeeper

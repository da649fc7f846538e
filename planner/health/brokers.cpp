#include "planner/health/brokers.h"

#include <algorithm>
#include <array>
#include <functional>

#include "base/lookup.h"
#include "planner/destinations.h"
#include "planner/reassignment/broker_load.h"

namespace topickeeper {
namespace {

// Nothing unless the health of every topic is known.
std::optional<std::map<BrokerId, int>> count_current_leaders(const State& state) {
  std::map<BrokerId, int> leaders;
  for (const auto& [name, topic] : state.topics) {
    if (topic.deleting || topic.unreadable) continue;
    const TopicHealth* health = find_in(state.health, name);
    if (!health) return std::nullopt;
    for (const PartitionHealth& partition : *health) ++leaders[partition.leader];
  }
  return leaders;
}

std::map<BrokerId, std::vector<ReplicaSize>> largest_replicas(const State& state, int most) {
  std::map<BrokerId, std::vector<ReplicaSize>> largest;
  if (most == 0) return largest;
  for (const auto& [name, partitions] : state.sizes) {
    for (int partition = 0; partition < count_of(partitions); ++partition) {
      for (const auto& [id, bytes] : partitions[partition])
        largest[id].push_back({name, partition, bytes});
    }
  }
  for (auto& [id, replicas] : largest) {
    std::ranges::stable_sort(replicas, std::greater(), &ReplicaSize::bytes);
    replicas.resize(std::min(count_of(replicas), most));
  }
  return largest;
}

}  // namespace

std::string_view to_string(BrokerState state) {
  constexpr auto names = std::to_array<std::string_view>({"up", "down", "cordoned", "draining"});
  return names.at(static_cast<size_t>(state));
}

RequiredFacts facts_to_summarise(const State& state, const PlanOptions& options, int largest) {
  RequiredFacts facts{.store_topic_entries = state.topics.contains(options.settings.store_topic),
                      .cordoned = state.capabilities.is_kraft(),
                      .down_racks = state.capabilities.is_kraft(),
                      .disks = true,
                      .reported_health = keys_of(state.topics)};
  if (largest > 0) facts.sizes = facts.reported_health;
  return facts;
}

std::vector<BrokerSummary> summarise_brokers(const State& state, const PlanOptions& options,
                                             int largest) {
  std::map<BrokerId, BrokerSummary> by_id;
  // KRaft still knows a stopped broker that holds nothing.
  for (const auto& [id, rack] : state.down_racks) by_id[id] = {.id = id, .rack = rack};
  for (const BrokerLoad& load : broker_loads(state, {})) {
    by_id[load.broker] = {.id = load.broker,
                          .rack = load.rack,
                          .replicas = load.before.replicas,
                          .preferred_leaders = load.before.leaders,
                          .bytes = load.before.bytes,
                          .capacity = load.capacity};
  }
  const auto leaders = count_current_leaders(state);
  const std::set<BrokerId> closed = closed_brokers(excluded_brokers(state, options, {}), options);
  auto replicas = largest_replicas(state, largest);
  std::vector<BrokerSummary> summaries;
  for (auto& [id, broker] : by_id) {
    const bool is_live = state.brokers.contains(id);
    if (closed.contains(id)) broker.state = BrokerState::draining;
    if (state.cordoned.contains(id)) broker.state = BrokerState::cordoned;
    if (!is_live) broker.state = BrokerState::down;
    if (leaders || !is_live) broker.leaders = is_live ? value_in(*leaders, id).value_or(0) : 0;
    broker.largest = std::move(replicas[id]);
    summaries.push_back(std::move(broker));
  }
  return summaries;
}

}  // namespace topickeeper

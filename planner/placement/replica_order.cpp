#include "planner/placement/replica_order.h"

#include <algorithm>
#include <deque>
#include <optional>

#include "base/lookup.h"
#include "planner/placement/balance.h"
#include "planner/placement/swap_search.h"

namespace topickeeper::placement {
namespace {

Replicas keep_positions(const RelocationRequest& request, const BrokerIndex& index,
                        const PartitionPlacement& placement, const Replicas& current) {
  Replicas unplaced;
  for (const int broker : placement.fixed) unplaced.push_back(index.id(broker));
  for (const int broker : placement.movable) unplaced.push_back(index.id(broker));

  // Positions go first to the brokers that stay, then to named replacements, then to the rest.
  std::vector<std::optional<BrokerId>> positions(current.size());
  const auto take = [&](size_t position, BrokerId id) {
    if (!positions[position] && std::erase(unplaced, id) > 0) positions[position] = id;
  };
  for (size_t i = 0; i < current.size(); ++i) take(i, current[i]);
  for (size_t i = 0; i < current.size(); ++i) {
    if (const BrokerId* replacement = find_in(request.replacements, current[i]))
      take(i, *replacement);
  }
  Replicas replicas;
  for (size_t i = 0; i < current.size(); ++i) {
    if (!unplaced.empty()) take(i, unplaced.front());
    if (positions[i]) replicas.push_back(*positions[i]);
  }
  replicas.insert(replicas.end(), unplaced.begin(), unplaced.end());
  return replicas;
}

// Outside a rebalance, a change of replication factor or a broker replacement keeps the leader.
bool may_change_leader(const RelocationRequest& request, const Replicas& before,
                       const Replicas& after) {
  if (after.size() < 2 || before.empty() || !request.live.contains(after.front())) return false;
  if (request.rebalance) return true;
  if (after.size() != before.size() && after.front() == before.front()) return false;
  for (size_t i = 0; i < std::min(before.size(), after.size()); ++i) {
    if (value_in(request.replacements, before[i]) == after[i]) return false;
  }
  return true;
}

ReplicaCounts count_leaders(const RelocationRequest& request, const BrokerIndex& index,
                            const std::vector<Assignment>& targets) {
  ReplicaCounts counts(index.size(), count_of(targets));
  for (int topic = 0; topic < count_of(targets); ++topic) {
    const bool stays = targets[topic].empty();
    if (!stays) counts.track_topic(topic);
    for (const Replicas& replicas : stays ? *request.topics[topic].current : targets[topic]) {
      if (!replicas.empty()) counts.add(topic, index.number(replicas.front()), count_of(replicas));
    }
  }
  return counts;
}

}  // namespace

std::vector<Assignment> order_replicas(const RelocationRequest& request, const BrokerIndex& index,
                                       std::span<const PartitionPlacement> placements) {
  std::vector<Assignment> targets(request.topics.size());
  // Leaders are balanced in the same way as replicas. Each partition gets a placement that holds
  // only its leader, which starts on the first replica and may go to any other live one.
  std::vector<PartitionPlacement> leaders;
  std::deque<Brokers> pools;
  for (const PartitionPlacement& placement : placements) {
    const Assignment& current = *request.topics[placement.topic].current;
    if (targets[placement.topic].empty()) targets[placement.topic] = current;
    Replicas& replicas = targets[placement.topic][placement.partition];
    replicas = keep_positions(request, index, placement, replicas);
    if (!may_change_leader(request, current[placement.partition], replicas)) continue;

    Brokers& pool = pools.emplace_back(index.numbers(replicas));
    const Brokers first{pool.front()};
    std::erase_if(pool, [&](int broker) { return !index.is_live(broker); });
    std::sort(pool.begin(), pool.end());
    leaders.push_back({.topic = placement.topic,
                       .partition = placement.partition,
                       .replication_factor = count_of(replicas),
                       .movable = first,
                       .original = first,
                       .eligible = pool});
  }

  Layout layout(index.racks(), count_leaders(request, index, targets), leaders);
  balance(layout);
  improve_by_swaps(layout);
  for (const PartitionPlacement& placement : leaders) {
    Replicas& replicas = targets[placement.topic][placement.partition];
    const auto leader = std::ranges::find(replicas, index.id(placement.movable.front()));
    std::rotate(replicas.begin(), leader, leader + 1);
  }
  return targets;
}

}  // namespace topickeeper::placement

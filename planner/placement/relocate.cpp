#include "planner/placement/relocate.h"

#include <algorithm>
#include <deque>

#include "base/lookup.h"
#include "planner/placement/balance.h"
#include "planner/placement/initial_assigner.h"

namespace topickeeper {
namespace placement {
namespace {

// The partitions of `topic` that must change, and in a rebalance those that may.
PlacementResult<std::vector<int>> partitions_to_place(const RelocationRequest& request,
                                                      const BrokerIndex& index,
                                                      const ExistingTopic& topic) {
  std::vector<int> to_place;
  if (topic.pinned) return to_place;
  const auto may_hold = [&](BrokerId id) { return index.may_hold(index.number(id), topic); };
  int live_brokers_suffice_for = 0;
  for (int partition = 0; partition < count_of(*topic.current); ++partition) {
    const Replicas& replicas = (*topic.current)[partition];
    const int factor = topic.replication_factor.value_or(count_of(replicas));
    int staying = 0;
    for (auto id = replicas.begin(); id != replicas.end(); ++id) {
      // ZooKeeper lets an assignment name a broker twice.
      if (may_hold(*id) && std::find(replicas.begin(), id, *id) == id) ++staying;
    }
    const bool forced = factor != count_of(replicas) || !std::ranges::all_of(replicas, may_hold);
    const bool may_rebalance =
        request.rebalance && staying >= factor &&
        std::ranges::find_first_of(replicas, request.cordoned) == replicas.end();
    if (factor < 1 || (!forced && !may_rebalance)) continue;
    to_place.push_back(partition);

    if (staying >= factor || factor <= live_brokers_suffice_for) continue;
    if (index.eligibility().eligible(topic.allowed, factor)) {
      live_brokers_suffice_for = factor;
    } else if (auto pool = index.eligibility().eligible(topic.allowed, factor, replicas); !pool) {
      return tl::unexpected(pool.error());
    }
  }
  return to_place;
}

ReplicaCounts count_replicas(const RelocationRequest& request, const BrokerIndex& index,
                             const std::vector<std::vector<int>>& to_place) {
  ReplicaCounts counts(index.size(), count_of(to_place));
  for (int topic = 0; topic < count_of(to_place); ++topic) {
    if (!to_place[topic].empty()) counts.track_topic(topic);
    for (const Replicas& replicas : *request.topics[topic].current) {
      for (const BrokerId id : replicas) counts.add(topic, index.number(id), count_of(replicas));
    }
  }
  return counts;
}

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

// Turns placements into ordered replica lists. Each new broker takes the position of the one that
// it replaces. Then the preferred leaders are balanced by reordering as few lists as possible.
// Returns one assignment for each topic, which is empty if the topic has no placement.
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
  for (const PartitionPlacement& placement : leaders) {
    Replicas& replicas = targets[placement.topic][placement.partition];
    const auto leader = std::ranges::find(replicas, index.id(placement.movable.front()));
    std::rotate(replicas.begin(), leader, leader + 1);
  }
  return targets;
}

// `to_place` lists the partitions of each topic.
std::vector<Assignment> place_partitions(const RelocationRequest& request, const BrokerIndex& index,
                                         const std::vector<std::vector<int>>& to_place) {
  ReplicaCounts counts = count_replicas(request, index, to_place);
  InitialAssigner assigner(request, index, counts);
  std::vector<PartitionPlacement> placements;
  for (int topic = 0; topic < count_of(to_place); ++topic) {
    for (const int partition : to_place[topic])
      placements.push_back(assigner.assign(topic, partition));
  }
  Layout layout(index.racks(), std::move(counts), placements);
  balance(layout);
  return order_replicas(request, index, placements);
}

}  // namespace
}  // namespace placement

std::vector<PlacementResult<Assignment>> relocate(const RelocationRequest& request) {
  const placement::BrokerIndex index(request);
  std::vector<PlacementResult<Assignment>> results(request.topics.size());
  std::vector<std::vector<int>> to_place(request.topics.size());
  for (size_t topic = 0; topic < to_place.size(); ++topic) {
    auto partitions = placement::partitions_to_place(request, index, request.topics[topic]);
    if (partitions) {
      to_place[topic] = std::move(*partitions);
    } else {
      results[topic] = tl::unexpected(partitions.error());
    }
  }
  if (std::ranges::all_of(to_place, std::ranges::empty)) return results;

  std::vector<Assignment> targets = placement::place_partitions(request, index, to_place);
  for (size_t topic = 0; topic < to_place.size(); ++topic) {
    if (to_place[topic].empty() || targets[topic] == *request.topics[topic].current) continue;
    results[topic] = std::move(targets[topic]);
  }
  return results;
}

}  // namespace topickeeper

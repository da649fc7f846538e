#include "planner/placement/relocate.h"

#include <algorithm>
#include <deque>
#include <iterator>

#include "base/lookup.h"
#include "planner/placement/balancer.h"
#include "planner/placement/copy_limits.h"
#include "planner/placement/initial_assigner.h"
#include "planner/placement/load_model.h"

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
    const bool is_demoted = !replicas.empty() && request.demoted.contains(replicas.front());
    if (factor < 1 || (!forced && !may_rebalance && !is_demoted)) continue;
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

// The replicas that may lead the partition.
Replicas possible_leaders(const RelocationRequest& request, const PartitionPlacement& placement,
                          Replicas replicas) {
  const ExistingTopic& topic = request.topics[placement.topic];
  const Replicas& current = (*topic.current)[placement.partition];
  const bool must_hand_over = request.demoted.contains(replicas.front());
  const auto lags = [&](BrokerId id) {
    return topic.health && placement.partition < count_of(*topic.health) && contains(current, id) &&
           !contains((*topic.health)[placement.partition].in_sync, id);
  };
  std::erase_if(replicas, [&](BrokerId id) {
    return !request.live.contains(id) || request.demoted.contains(id) ||
           (must_hand_over && lags(id));
  });
  return replicas;
}

void put_first(BrokerId leader, Replicas& replicas) {
  const auto found = std::ranges::find(replicas, leader);
  std::rotate(replicas.begin(), found, found + 1);
}

// What each broker leads, once the topics are at their targets.
struct LeaderLoad {
  ReplicaCounts counts;
  std::vector<int64_t> sent;
};

LeaderLoad count_leaders(const RelocationRequest& request, const BrokerIndex& index,
                         const std::vector<Assignment>& targets) {
  LeaderLoad load{{index.size(), count_of(targets)}, std::vector<int64_t>(index.size())};
  for (int topic = 0; topic < count_of(targets); ++topic) {
    const ExistingTopic& existing = request.topics[topic];
    const bool stays = targets[topic].empty();
    if (!stays) load.counts.track_topic(topic);
    const Assignment& assignment = stays ? *existing.current : targets[topic];
    for (int partition = 0; partition < count_of(assignment); ++partition) {
      const Replicas& replicas = assignment[partition];
      if (replicas.empty()) continue;
      const int leader = index.number(replicas.front());
      load.counts.add(topic, leader, count_of(replicas));
      if (const auto* traffic = existing.traffic ? find_in(*existing.traffic, partition) : nullptr)
        load.sent[leader] += traffic->sent_by_leader(count_of(replicas));
    }
  }
  return load;
}

const Balancer& balancer_for(const RelocationRequest& request) {
  if (!request.rebalance || request.goal.objective == Objective::count) return count_balancer;
  return request.goal.objective == Objective::disk ? disk_balancer : load_balancer;
}

// Turns placements into ordered replica lists. Each new broker takes the position of the one that
// it replaces. Then the preferred leaders are balanced by reordering as few lists as possible.
// Returns one assignment for each topic, which is empty if the topic has no placement.
std::vector<Assignment> order_replicas(const RelocationRequest& request, const BrokerIndex& index,
                                       std::span<const PartitionPlacement> placements,
                                       std::vector<std::string>& limits) {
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
    const bool is_demoted = request.demoted.contains(replicas.front());
    if (!is_demoted && !may_change_leader(request, current[placement.partition], replicas))
      continue;
    const Replicas possible = possible_leaders(request, placement, replicas);
    if (possible.empty()) continue;
    // A demoted broker goes last, so that it is also the last to take over from a failed leader.
    if (is_demoted) std::rotate(replicas.begin(), replicas.begin() + 1, replicas.end());
    put_first(possible.front(), replicas);

    Brokers& pool = pools.emplace_back(index.numbers(possible));
    const Brokers first{pool.front()};
    std::sort(pool.begin(), pool.end());
    leaders.push_back({.topic = placement.topic,
                       .partition = placement.partition,
                       .replication_factor = count_of(replicas),
                       .traffic = placement.traffic,
                       .movable = first,
                       .original = first,
                       .eligible = pool});
  }

  auto [counts, sent] = count_leaders(request, index, targets);
  for (const PartitionPlacement& placement : leaders)
    sent[placement.movable.front()] -=
        placement.traffic.sent_by_leader(placement.replication_factor);
  std::ranges::move(
      balancer_for(request).choose_leaders({request, index, leaders, std::move(counts)}, sent),
      std::back_inserter(limits));
  for (const PartitionPlacement& placement : leaders)
    put_first(index.id(placement.movable.front()), targets[placement.topic][placement.partition]);
  return targets;
}

// The first assignment repairs rack spread. With few bytes to copy, full disks matter more, so
// those repairs get only a tenth. Returns whether it left any out.
bool limit_rack_repairs(const RelocationRequest& request, const BrokerIndex& index,
                        std::span<PartitionPlacement> placements, ReplicaCounts& counts) {
  if (!request.rebalance || request.goal.objective == Objective::count || !request.max_bytes)
    return false;
  const auto recount = [&](auto change) {
    for (const PartitionPlacement& placement : placements) {
      for (const int broker : placement.movable)
        (counts.*change)(placement.topic, broker, placement.replication_factor);
    }
  };
  RelocationRequest for_repairs = request;
  for_repairs.max_bytes = *request.max_bytes / 10;
  recount(&ReplicaCounts::remove);
  const bool dropped = fit_copies(for_repairs, index, placements);
  recount(&ReplicaCounts::add);
  return dropped;
}

// `to_place` lists the partitions of each topic. Returns nothing for a rebalance that is not past
// its trigger.
std::optional<std::vector<Assignment>> place_partitions(
    const RelocationRequest& request, const BrokerIndex& index,
    const std::vector<std::vector<int>>& to_place, std::vector<std::string>& limits) {
  ReplicaCounts counts = count_replicas(request, index, to_place);
  InitialAssigner assigner(request, index, counts);
  std::vector<PartitionPlacement> placements;
  for (int topic = 0; topic < count_of(to_place); ++topic) {
    for (const int partition : to_place[topic])
      placements.push_back(assigner.assign(topic, partition));
  }
  const bool dropped = limit_rack_repairs(request, index, placements, counts);
  limits = balancer_for(request).move_replicas({request, index, placements, std::move(counts)});
  if (fit_copies(request, index, placements) || dropped)
    limits.emplace_back(
        "the rebalance leaves out the moves that would pass maxDiskUse or --max-bytes");
  if (request.rebalance && request.goal.trigger && !is_past_trigger(request, index, placements))
    return std::nullopt;
  return order_replicas(request, index, placements, limits);
}

}  // namespace
}  // namespace placement

Relocation relocate(const RelocationRequest& request) {
  const placement::BrokerIndex index(request);
  Relocation result{std::vector<PlacementResult<Assignment>>(request.topics.size())};
  std::vector<std::vector<int>> to_place(request.topics.size());
  for (size_t topic = 0; topic < to_place.size(); ++topic) {
    auto partitions = placement::partitions_to_place(request, index, request.topics[topic]);
    if (partitions) {
      to_place[topic] = std::move(*partitions);
    } else {
      result.targets[topic] = tl::unexpected(partitions.error());
    }
  }
  if (std::ranges::all_of(to_place, std::ranges::empty)) {
    if (request.rebalance && request.goal.objective != Objective::count && !to_place.empty())
      result.limits.emplace_back("there are only topics that may not move, so nothing is balanced");
    return result;
  }

  auto targets = placement::place_partitions(request, index, to_place, result.limits);
  if (!targets) {
    RelocationRequest only_required = request;
    only_required.rebalance = false;
    return relocate(only_required);
  }
  for (size_t topic = 0; topic < to_place.size(); ++topic) {
    if (to_place[topic].empty() || (*targets)[topic] == *request.topics[topic].current) continue;
    result.targets[topic] = std::move((*targets)[topic]);
  }
  return result;
}

}  // namespace topickeeper

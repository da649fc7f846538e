#include "planner/placement/relocate.h"

#include <algorithm>

#include "base/lookup.h"
#include "planner/placement/balance.h"
#include "planner/placement/initial_assigner.h"
#include "planner/placement/replica_order.h"
#include "planner/placement/swap_search.h"

namespace topickeeper {
namespace placement {
namespace {

// The partitions of `topic` that must change, and in a rebalance those that may.
PlacementResult<std::vector<int>> partitions_to_place(const BrokerIndex& index,
                                                      const ExistingTopic& topic, bool rebalance) {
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
    if (factor < 1 || (!forced && (!rebalance || staying < factor))) continue;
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
  improve_by_swaps(layout);
  return order_replicas(request, index, placements);
}

}  // namespace
}  // namespace placement

std::vector<PlacementResult<Assignment>> relocate(const RelocationRequest& request) {
  const placement::BrokerIndex index(request);
  std::vector<PlacementResult<Assignment>> results(request.topics.size());
  std::vector<std::vector<int>> to_place(request.topics.size());
  for (size_t topic = 0; topic < to_place.size(); ++topic) {
    auto partitions =
        placement::partitions_to_place(index, request.topics[topic], request.rebalance);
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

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

// The partitions of `topic` that have to change or, in a rebalance, may.
PlacementResult<std::vector<int>> open_partitions(const Site& site, const ExistingTopic& topic,
                                                  bool rebalance) {
  std::vector<int> open;
  if (topic.pinned) return open;
  const auto may_stay = [&](BrokerId id) { return site.may_stay(site.number(id), topic); };
  int live_brokers_suffice_for = 0;
  for (int partition = 0; partition < count_of(*topic.current); ++partition) {
    const Replicas& replicas = (*topic.current)[partition];
    const int size = topic.replication_factor.value_or(count_of(replicas));
    int staying = 0;
    for (auto id = replicas.begin(); id != replicas.end(); ++id) {
      // ZooKeeper lets an assignment name a broker twice.
      if (may_stay(*id) && std::find(replicas.begin(), id, *id) == id) ++staying;
    }
    const bool forced = size != count_of(replicas) || !std::ranges::all_of(replicas, may_stay);
    if (size < 1 || (!forced && (!rebalance || staying < size))) continue;
    open.push_back(partition);

    if (staying >= size || size <= live_brokers_suffice_for) continue;
    if (site.roster().eligible(topic.allowed, size)) {
      live_brokers_suffice_for = size;
    } else if (auto pool = site.roster().eligible(topic.allowed, size, replicas); !pool) {
      return tl::unexpected(pool.error());
    }
  }
  return open;
}

Census count_replicas(const RelocationRequest& request, const Site& site,
                      const std::vector<std::vector<int>>& open) {
  Census census(site.size(), count_of(open));
  for (int topic = 0; topic < count_of(open); ++topic) {
    if (!open[topic].empty()) census.follow(topic);
    for (const Replicas& replicas : *request.topics[topic].current) {
      for (const BrokerId id : replicas) {
        census.count(topic, site.number(id), replicas.size() == 1, 1);
      }
    }
  }
  return census;
}

// `open` lists, by topic, the partitions to place.
std::vector<Assignment> arrange(const RelocationRequest& request, const Site& site,
                                const std::vector<std::vector<int>>& open) {
  Census census = count_replicas(request, site, open);
  Usher usher(request, site, census);
  std::vector<Seating> seatings;
  for (int topic = 0; topic < count_of(open); ++topic) {
    for (const int partition : open[topic]) seatings.push_back(usher.seat(topic, partition));
  }
  Layout layout(site.racks(), std::move(census), seatings);
  balance(layout);
  trade(layout);
  return put_in_order(request, site, seatings);
}

}  // namespace
}  // namespace placement

std::vector<PlacementResult<Assignment>> relocate(const RelocationRequest& request) {
  const placement::Site site(request);
  std::vector<PlacementResult<Assignment>> results(request.topics.size());
  std::vector<std::vector<int>> open(request.topics.size());
  for (size_t topic = 0; topic < open.size(); ++topic) {
    auto partitions = placement::open_partitions(site, request.topics[topic], request.rebalance);
    if (partitions) {
      open[topic] = std::move(*partitions);
    } else {
      results[topic] = tl::unexpected(partitions.error());
    }
  }
  if (std::ranges::all_of(open, std::ranges::empty)) return results;

  std::vector<Assignment> targets = placement::arrange(request, site, open);
  for (size_t topic = 0; topic < open.size(); ++topic) {
    if (open[topic].empty() || targets[topic] == *request.topics[topic].current) continue;
    results[topic] = std::move(targets[topic]);
  }
  return results;
}

}  // namespace topickeeper

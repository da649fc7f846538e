#include "planner/placement/leader_traffic.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <utility>

#include <fmt/format.h>

namespace topickeeper::placement {
namespace {

// Relative to the mean. A broker inside these bands costs nothing, so noise causes no elections.
constexpr double sent_tolerance = 0.10;
constexpr double leader_tolerance = 0.20;
constexpr double leader_weight = 0.1;
constexpr double least_gain = 1e-7;

// A partition is hot if it sends this part of a broker's mean.
constexpr double hot_share = 0.05;

int64_t sent_for(const PartitionPlacement& placement) {
  return placement.traffic.sent_by_leader(placement.replication_factor);
}

// The search scans these many times, so they hold copies of what it needs, in that order.
struct LedPartition {
  int64_t sent = 0;
  Brokers possible_leaders{};
  PartitionPlacement* placement = nullptr;
};

std::vector<LedPartition> hottest_first(std::span<PartitionPlacement> placements) {
  std::vector<LedPartition> partitions;
  partitions.reserve(placements.size());
  for (PartitionPlacement& placement : placements)
    partitions.push_back({.sent = sent_for(placement), .placement = &placement});
  std::ranges::stable_sort(partitions, std::greater(), &LedPartition::sent);
  for (auto& [sent, possible_leaders, placement] : partitions)
    possible_leaders.assign(placement->eligible.begin(), placement->eligible.end());
  return partitions;
}

// A choice of leaders, with the load that it puts on each broker.
struct Leadership {
  std::vector<int> leaders{};  // by partition
  std::vector<int64_t> sent{};
  std::vector<int> counts{};
  std::vector<double> costs{};

  double cost() const { return std::accumulate(costs.begin(), costs.end(), 0.0); }
};

class LeaderSearch {
 public:
  LeaderSearch(std::span<const LedPartition> partitions, const Balancing& balancing,
               std::span<const int64_t> sent)
      : partitions_(partitions),
        sent_by_others_(sent.begin(), sent.end()),
        fair_counts_(sent.size()),
        start_{.sent = sent_by_others_} {
    int brokers = 0;
    for (int broker = 0; broker < balancing.index.size(); ++broker) {
      start_.counts.push_back(balancing.counts.load(broker));
      fair_counts_[broker] = balancing.counts.load(broker);
      brokers += balancing.index.is_live(broker) && balancing.index.may_hold(broker, {}) ? 1 : 0;
    }
    for (const LedPartition& partition : partitions) {
      const int leader = start_.leaders.emplace_back(partition.placement->movable.front());
      start_.sent[leader] += partition.sent;
      // A broker's fair count follows the replicas that it holds.
      --fair_counts_[leader];
      for (const int broker : partition.possible_leaders)
        fair_counts_[broker] += 1.0 / count_of(partition.possible_leaders);
    }
    const auto total = static_cast<double>(std::reduce(start_.sent.begin(), start_.sent.end()));
    mean_sent_ = std::max(total / std::max(brokers, 1), 1.0);
    for (int broker = 0; broker < balancing.index.size(); ++broker)
      start_.costs.push_back(cost(broker, start_.sent[broker], start_.counts[broker]));
  }

  // Single changes get stuck where hot partitions share a leader, because every other broker looks
  // full of small ones. So it also tries to place the hot ones afresh.
  Leadership run() const {
    Leadership best = improved(start_);
    while (best.cost() > 0) {
      Leadership other = improved(with_hot_partitions_apart(best));
      if (other.cost() > 0.9 * best.cost() - least_gain) break;
      best = std::move(other);
    }
    return best;
  }

  double mean_sent() const { return mean_sent_; }

 private:
  double cost(int broker, int64_t sent, int count) const {
    const double busy = std::max(static_cast<double>(sent) / mean_sent_ - 1 - sent_tolerance, 0.0);
    const double fair = fair_counts_[broker];
    const double slack = std::max(leader_tolerance * fair, 0.99);
    const double uneven = std::max(std::abs(count - fair) - slack, 0.0) / std::max(fair, 1.0);
    return busy * (0.1 + busy) + leader_weight * uneven * (0.1 + uneven);
  }

  // What it costs for the broker to take the partition (`delta` 1), or to give it up (-1).
  double added_cost(const Leadership& now, int partition, int broker, int delta) const {
    return cost(broker, now.sent[broker] + delta * partitions_[partition].sent,
                now.counts[broker] + delta) -
           now.costs[broker];
  }

  void elect(Leadership& now, int partition, int leader) const {
    const auto change = [&](int broker, int delta) {
      now.sent[broker] += delta * partitions_[partition].sent;
      now.counts[broker] += delta;
      now.costs[broker] = cost(broker, now.sent[broker], now.counts[broker]);
    };
    change(std::exchange(now.leaders[partition], leader), -1);
    change(leader, 1);
  }

  int best_leader(const Leadership& now, int partition) const {
    const Brokers& possible = partitions_[partition].possible_leaders;
    const int leader = now.leaders[partition];
    if (std::ranges::all_of(possible, [&](int broker) { return now.costs[broker] == 0; }))
      return leader;
    double cheapest = -added_cost(now, partition, leader, -1) - least_gain;
    int best = leader;
    for (const int broker : possible) {
      if (broker == leader) continue;
      if (const double added = added_cost(now, partition, broker, 1); added < cheapest) {
        cheapest = added;
        best = broker;
      }
    }
    return best;
  }

  Leadership improved(Leadership now) const {
    for (bool changed = true; std::exchange(changed, false);) {
      for (int partition = 0; partition < count_of(partitions_); ++partition) {
        const int best = best_leader(now, partition);
        if (best == now.leaders[partition]) continue;
        elect(now, partition, best);
        changed = true;
      }
    }
    return now;
  }

  // Gives each hot partition to the replica that has the least of the hotter ones.
  Leadership with_hot_partitions_apart(Leadership now) const {
    std::vector<int64_t> hot = sent_by_others_;
    for (int partition = 0; partition < count_of(partitions_); ++partition) {
      const int64_t sent = partitions_[partition].sent;
      if (static_cast<double>(sent) < hot_share * mean_sent_) break;
      int best = now.leaders[partition];
      for (const int broker : partitions_[partition].possible_leaders) {
        if (hot[broker] < hot[best]) best = broker;
      }
      elect(now, partition, best);
      hot[best] += sent;
    }
    return now;
  }

  std::span<const LedPartition> partitions_;
  std::vector<int64_t> sent_by_others_;
  std::vector<double> fair_counts_;
  Leadership start_;
  double mean_sent_ = 1;
};

}  // namespace

std::vector<std::string> even_out_leader_traffic(const Balancing& balancing,
                                                 std::span<const int64_t> sent) {
  if (balancing.placements.empty()) return {};
  const std::vector<LedPartition> partitions = hottest_first(balancing.placements);
  const LeaderSearch search(partitions, balancing, sent);
  const Leadership best = search.run();
  for (size_t i = 0; i < best.leaders.size(); ++i)
    partitions[i].placement->movable = {best.leaders[i]};

  const PartitionPlacement& hottest = *partitions.front().placement;
  const double times_mean = static_cast<double>(sent_for(hottest)) / search.mean_sent();
  if (times_mean <= 1 + sent_tolerance) return {};
  return {
      fmt::format("one hot partition limits the balance of traffic: the leader of {}-{} sends "
                  "{:.2f} times a broker's share",
                  balancing.request.topics[hottest.topic].name, hottest.partition, times_mean)};
}

}  // namespace topickeeper::placement

#include "planner/placement/load_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <set>
#include <utility>

#include "planner/placement/constraints.h"
#include "planner/placement/load_limits.h"
#include "planner/placement/load_model.h"

namespace topickeeper::placement {
namespace {

// The least gain for each byte of cost, in the order in which they are tried. A transfer that helps
// both of its brokers gains almost 2, one that helps only one almost 1, and one that overshoots
// less.
constexpr std::array thresholds = {16.0, 4.0, 2.6, 2.2, 1.9, 1.6, 1.25, 0.95, 0.7, 0.4};
constexpr double last_threshold = 0.2;
// The tolerance for disks is a promise, so closing the last of that gap may cost more.
constexpr double last_disk_threshold = 0.01;

// Until the last threshold, a broker tries only this many partners in its rack, and as many
// outside.
constexpr int few_partners = 3;
constexpr int swap_partners = 6;
constexpr size_t swap_sample = 40;
constexpr int max_rounds = 6;

class LoadSearch {
 public:
  explicit LoadSearch(const Balancing& balancing)
      : index_(balancing.index),
        placements_(balancing.placements),
        counts_(balancing.counts),
        model_(balancing.request, index_, placements_),
        budget_(balancing.request, index_, placements_),
        movable_(index_.size()),
        most_of_topic_(balancing.request.topics.size()) {
    std::set<int> racks;
    int brokers = 0;
    for (int broker = 0; broker < index_.size(); ++broker) {
      if (!model_.has_target(broker)) continue;
      racks.insert(index_.racks()[broker]);
      ++brokers;
    }
    for (int i = 0; i < count_of(placements_); ++i) {
      const PartitionPlacement& placement = placements_[i];
      for (const int broker : placement.movable) movable_[broker].push_back(replica_on(broker, i));
      most_of_topic_[placement.topic] += placement.replication_factor;
      may_change_racks_ = may_change_racks_ || !placement.fixed.empty() ||
                          placement.replication_factor % std::max(count_of(racks), 1) != 0;
    }
    // A broker may hold twice its share of a topic, since its partitions tend to be busy together.
    for (int& most : most_of_topic_) most = 2 * most / std::max(brokers, 1) + 2;
  }

  // Narrows the bands step by step, so that the bytes that may be copied go to the worst brokers.
  void help_worst_brokers_first() {
    for (int step = 24; step > 0; --step) {
      model_.set_targets(std::pow(1.25, step));
      descend();
    }
  }

  void run() {
    for (int round = 0; round < max_rounds; ++round) {
      model_.set_targets(1);
      const int before = transfers_;
      descend();
      while (sweep(&LoadSearch::move_some, last_threshold, index_.size()) ||
             sweep(&LoadSearch::swap_one, last_threshold, swap_partners)) {
      }
      if (transfers_ == before) return;
    }
  }

  const LoadModel& model() const { return model_; }
  const CopyBudget& budget() const { return budget_; }

 private:
  // The figures are kept beside the index, because the search spends its time scanning these.
  struct Replica {
    LoadVector load;
    double cost;  // of moving it
    int placement;
  };

  using Step = void (LoadSearch::*)(int from, int to, double threshold);

  void descend() {
    for (const double threshold : thresholds) {
      while (sweep(&LoadSearch::move_some, threshold, few_partners)) {
      }
    }
  }

  int64_t distance(int broker) const { return model_.distance(broker, model_.of_broker(broker)); }

  // Takes a step between each broker that is outside a band and its partners. Returns whether any
  // replica moved.
  bool sweep(Step step, double threshold, int partners) {
    const int before = transfers_;
    std::vector<std::pair<int64_t, int>> worst_first;
    for (int broker = 0; broker < index_.size(); ++broker) {
      if (distance(broker) > 0) worst_first.emplace_back(-distance(broker), broker);
    }
    std::ranges::sort(worst_first);
    for (const auto& [order, broker] : worst_first) {
      for (const size_t measure : {disk_measure, bytes_in_measure, replica_measure})
        relieve(broker, measure, step, threshold, partners);
    }
    return transfers_ != before;
  }

  void relieve(int broker, size_t measure, Step step, double threshold, int partners) {
    const auto is_outside = [&] {
      return model_.distance(broker, measure, model_.of_broker(broker)) > 0;
    };
    if (!is_outside()) return;
    if (measure == disk_measure && threshold == last_threshold) threshold = last_disk_threshold;
    const bool is_over = surplus(broker, measure) > 0;
    for (const int other : partners_of(broker, measure, partners)) {
      if (is_outside())
        (this->*step)(is_over ? broker : other, is_over ? other : broker, threshold);
    }
  }

  int64_t surplus(int broker, size_t measure) const {
    return model_.of_broker(broker)[measure] - model_.target(broker)[measure];
  }

  // The brokers that are furthest on the other side of their targets.
  Brokers partners_of(int broker, size_t measure, int most) const {
    const int sign = surplus(broker, measure) > 0 ? 1 : -1;
    std::vector<std::pair<int64_t, int>> ranked;
    for (int other = 0; other < index_.size(); ++other) {
      if (other != broker && model_.has_target(other))
        ranked.emplace_back(sign * surplus(other, measure), other);
    }
    std::ranges::sort(ranked);
    int in_rack = most;
    int outside = may_change_racks_ ? most : 0;
    Brokers partners;
    for (const auto& [order, other] : ranked) {
      int& wanted = index_.racks()[other] == index_.racks()[broker] ? in_rack : outside;
      if (wanted-- > 0) partners.push_back(other);
    }
    return partners;
  }

  int64_t distance_after(const LoadVector& moved, int from, int to) const {
    return model_.distance(from, plus(model_.of_broker(from), moved, -1)) +
           model_.distance(to, plus(model_.of_broker(to), moved));
  }

  // A replica that has to be copied anyway can go elsewhere for no more bytes.
  Replica replica_on(int broker, int placement) const {
    const PartitionPlacement& held = placements_[placement];
    const int64_t bytes = contains(held.original, broker) ? held.bytes : 0;
    return {model_.of_replica(placement), static_cast<double>(model_.cost_of_any_move() + bytes),
            placement};
  }

  bool allows(int placement, int from, int to) const {
    const PartitionPlacement& moved = placements_[placement];
    return counts_.of_topic(moved.topic, to) < most_of_topic_[moved.topic] &&
           !broken_constraint({index_.racks(), moved, from, to, &budget_});
  }

  void move_some(int from, int to, double threshold) {
    const auto worth_of = [&](const Replica& replica, int64_t now) {
      return static_cast<double>(now - distance_after(replica.load, from, to)) / replica.cost;
    };
    int64_t now = distance(from) + distance(to);
    std::vector<std::pair<double, int>> best_first;
    for (const Replica& replica : movable_[from]) {
      const double worth = worth_of(replica, now);
      if (worth >= threshold) best_first.emplace_back(-worth, replica.placement);
    }
    std::ranges::sort(best_first);
    for (const auto& [order, placement] : best_first) {
      if (worth_of(replica_on(from, placement), now) < threshold || !allows(placement, from, to))
        continue;
      transfer(placement, from, to);
      now = distance(from) + distance(to);
    }
  }

  // Replicas of all sizes that may go from one broker to the other.
  std::vector<Replica> sample_by_size(int from, int to) const {
    std::vector<std::pair<int64_t, int>> by_size;
    for (const Replica& replica : movable_[from]) {
      if (allows(replica.placement, from, to))
        by_size.emplace_back(-replica.load[disk_measure], replica.placement);
    }
    std::ranges::sort(by_size);
    std::vector<Replica> sample;
    // The steps grow, because the few largest replicas differ the most.
    for (size_t i = 0; i < by_size.size(); i += 1 + 4 * i / swap_sample)
      sample.push_back(replica_on(from, by_size[i].second));
    return sample;
  }

  // If every replica is too large to move, an exchange of two may still close the gap.
  void swap_one(int from, int to, double threshold) {
    const int64_t now = distance(from) + distance(to);
    const std::vector<Replica> returning = sample_by_size(to, from);
    std::optional<std::pair<int, int>> best;
    double best_worth = threshold / 2;  // it takes two copies
    for (const Replica& out : sample_by_size(from, to)) {
      for (const Replica& back : returning) {
        const LoadVector moved = plus(out.load, back.load, -1);
        const double price = out.cost + back.cost;
        const double worth = static_cast<double>(now - distance_after(moved, from, to)) / price;
        if (worth <= best_worth || price > static_cast<double>(budget_.left())) continue;
        best_worth = worth;
        best = {out.placement, back.placement};
      }
    }
    if (!best) return;
    transfer(best->first, from, to);
    transfer(best->second, to, from);
  }

  void transfer(int index, int from, int to) {
    PartitionPlacement& placement = placements_[index];
    budget_.transfer(placement, from, to);
    model_.transfer(index, from, to);
    counts_.remove(placement.topic, from, placement.replication_factor);
    counts_.add(placement.topic, to, placement.replication_factor);
    movable_[to].push_back(replica_on(to, index));
    *std::ranges::find(movable_[from], index, &Replica::placement) = movable_[from].back();
    movable_[from].pop_back();
    ++transfers_;
  }

  const BrokerIndex& index_;
  std::span<PartitionPlacement> placements_;
  ReplicaCounts counts_;
  LoadModel model_;
  CopyBudget budget_;
  std::vector<std::vector<Replica>> movable_;  // by broker
  std::vector<int> most_of_topic_;             // on one broker
  bool may_change_racks_ = false;
  int transfers_ = 0;
};

}  // namespace

std::vector<std::string> even_out_load(const Balancing& balancing) {
  LoadSearch search(balancing);
  if (balancing.request.max_bytes) search.help_worst_brokers_first();
  search.run();
  return describe_disk_limits(balancing, search.model(), search.budget());
}

}  // namespace topickeeper::placement

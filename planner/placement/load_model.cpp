#include "planner/placement/load_model.h"

#include <cmath>
#include <limits>
#include <map>
#include <numeric>

namespace topickeeper::placement {
namespace {

// How much traffic and replica counts matter beside disks. The counts only draw small partitions to
// a broker that would otherwise hold a few large ones.
constexpr double bytes_in_weight = 0.35;
constexpr double replica_weight = 0.02;
constexpr double bytes_in_tolerance = 0.10;
constexpr double least_bytes_in_tolerance = 0.03;
constexpr double replica_tolerance = 0.25;

// An empty cluster still needs a unit in which to weigh its replica counts.
constexpr int64_t least_mean_replica_bytes = 10'000;

constexpr int64_t no_limit = std::numeric_limits<int64_t>::max() / 4;

struct Share {
  double weight = 0;
  double least = 0;
  double most = 0;
};

// Divides `total` in proportion to the weights, as far as each share's bounds allow.
std::vector<double> divide(double total, std::span<const Share> shares) {
  const auto amounts_at = [&](double level) {
    return transformed(shares, [&](const Share& share) {
      return std::max(share.least, std::min(level * share.weight, share.most));
    });
  };
  double low = 0;
  double high = total / std::ranges::min_element(shares, {}, &Share::weight)->weight;
  for (int step = 0; step < 100; ++step) {
    const double level = std::midpoint(low, high);
    const std::vector<double> amounts = amounts_at(level);
    (std::reduce(amounts.begin(), amounts.end()) < total ? low : high) = level;
  }
  return amounts_at(high);
}

int64_t bytes_of(const ExistingTopic& topic, int partition) {
  return topic.bytes ? (*topic.bytes)[partition] : 0;
}

PartitionTraffic traffic_of(const ExistingTopic& topic, int partition) {
  const PartitionTraffic* known = topic.traffic ? find_in(*topic.traffic, partition) : nullptr;
  return known ? *known : PartitionTraffic();
}

}  // namespace

LoadModel::LoadModel(const RelocationRequest& request, const BrokerIndex& index,
                     std::span<const PartitionPlacement> placements)
    : request_(request),
      index_(index),
      placements_(placements),
      loads_before_(index.size()),
      immovable_(index.size()),
      targets_(index.size()),
      lows_(index.size()),
      highs_(index.size(), {no_limit, no_limit, no_limit}),
      rack_shares_(index.size()),
      cluster_shares_(index.size()) {
  std::map<int, Brokers> by_rack;
  for (int broker = 0; broker < index.size(); ++broker) {
    if (has_target(broker)) by_rack[index.racks()[broker]].push_back(broker);
  }
  for (auto& [rack, brokers] : by_rack) racks_.push_back(std::move(brokers));
  set_scales();
  add_current_replicas();

  for (const PartitionPlacement& placement : placements) {
    const LoadVector& load =
        replica_loads_.emplace_back(scaled(placement.bytes, placement.traffic));
    const Replicas& current = (*request.topics[placement.topic].current)[placement.partition];
    for (const BrokerId id : current)
      immovable_[index.number(id)] = plus(immovable_[index.number(id)], load, -1);
    for (const int broker : placement.fixed) immovable_[broker] = plus(immovable_[broker], load);
  }
  loads_ = immovable_;
  for (size_t i = 0; i < placements.size(); ++i) {
    for (const int broker : placements[i].movable)
      loads_[broker] = plus(loads_[broker], replica_loads_[i]);
  }
  set_targets(1);
}

// The scales come from partitions and not from replicas, so that no move changes them.
void LoadModel::set_scales() {
  double bytes = 0;
  double bytes_in = 0;
  double partitions = 0;
  for (const ExistingTopic& topic : request_.topics) {
    for (int partition = 0; partition < count_of(*topic.current); ++partition) {
      bytes += static_cast<double>(bytes_of(topic, partition));
      bytes_in += static_cast<double>(traffic_of(topic, partition).in.value_or(0));
      ++partitions;
    }
  }
  mean_replica_bytes_ =
      std::max<int64_t>(std::llround(bytes / partitions), least_mean_replica_bytes);
  const auto mean = static_cast<double>(mean_replica_bytes_);
  const Objective objective = request_.goal.objective;
  scales_[disk_measure] = objective == Objective::count ? 0 : 1;
  scales_[replica_measure] = replica_weight * mean;
  if (objective == Objective::load && bytes_in > 0)
    scales_[bytes_in_measure] = bytes_in_weight * mean * partitions / bytes_in;
}

LoadVector LoadModel::scaled(int64_t bytes, const PartitionTraffic& traffic) const {
  return {std::llround(scales_[disk_measure] * static_cast<double>(bytes)),
          std::llround(scales_[bytes_in_measure] * static_cast<double>(traffic.in.value_or(0))),
          std::llround(scales_[replica_measure])};
}

void LoadModel::add_current_replicas() {
  for (const ExistingTopic& topic : request_.topics) {
    for (int partition = 0; partition < count_of(*topic.current); ++partition) {
      const Replicas& replicas = (*topic.current)[partition];
      const LoadVector load = scaled(bytes_of(topic, partition), traffic_of(topic, partition));
      for (const BrokerId id : replicas)
        loads_before_[index_.number(id)] = plus(loads_before_[index_.number(id)], load);
      // Replicas that stay on a broker with no target are no rack's to hold.
      const auto stays_outside = [&](BrokerId id) {
        const int broker = index_.number(id);
        return !has_target(broker) && (topic.pinned || index_.may_hold(broker, topic));
      };
      add_to_rack_bounds(load,
                         topic.replication_factor.value_or(count_of(replicas)) -
                             static_cast<int>(std::ranges::count_if(replicas, stays_outside)));
    }
  }
  immovable_ = loads_before_;
}

void LoadModel::add_to_rack_bounds(const LoadVector& load, int replicas) {
  const int racks = std::max(count_of(racks_), 1);
  least_per_rack_ = plus(least_per_rack_, load, replicas / racks);
  most_per_rack_ = plus(most_per_rack_, load, (replicas + racks - 1) / racks);
}

void LoadModel::transfer(int placement, int from, int to) {
  loads_[from] = plus(loads_[from], replica_loads_[placement], -1);
  loads_[to] = plus(loads_[to], replica_loads_[placement]);
}

double LoadModel::weight_of(int broker, size_t measure) const {
  if (measure == bytes_in_measure || request_.goal.objective == Objective::count) return 1;
  return static_cast<double>(value_in(request_.capacities, index_.id(broker)).value_or(1));
}

double LoadModel::set_targets_of(size_t measure, const std::vector<LoadVector>& floors) {
  double total = 0;
  double total_weight = 0;
  std::vector<Share> racks;
  for (const Brokers& brokers : racks_) {
    Share& rack = racks.emplace_back(Share{.least = static_cast<double>(least_per_rack_[measure]),
                                           .most = static_cast<double>(most_per_rack_[measure])});
    double immovable = 0;
    for (const int broker : brokers) {
      rack.weight += weight_of(broker, measure);
      total += static_cast<double>(loads_[broker][measure]);
      immovable += static_cast<double>(immovable_[broker][measure]);
    }
    rack.least = std::max(rack.least, immovable);
    total_weight += rack.weight;
  }
  const std::vector<double> of_rack = divide(total, racks);
  for (size_t rack = 0; rack < racks_.size(); ++rack) {
    const Brokers& brokers = racks_[rack];
    const auto shares = transformed(brokers, [&](int broker) {
      return Share{weight_of(broker, measure), static_cast<double>(floors[broker][measure]), total};
    });
    const std::vector<double> of_broker = divide(of_rack[rack], shares);
    for (size_t i = 0; i < brokers.size(); ++i) {
      targets_[brokers[i]][measure] = std::llround(of_broker[i]);
      if (measure != disk_measure) continue;
      rack_shares_[brokers[i]] = of_rack[rack] * shares[i].weight / racks[rack].weight;
      cluster_shares_[brokers[i]] = total * shares[i].weight / total_weight;
    }
  }
  return total / total_weight;
}

double LoadModel::tolerated(size_t measure, double target, double mean) const {
  const RebalanceGoal& goal = request_.goal;
  if (measure == bytes_in_measure) {
    // A broker that racks or a hot partition keep above the mean has less to spare.
    return std::clamp((1 + bytes_in_tolerance) * mean - target, least_bytes_in_tolerance * target,
                      bytes_in_tolerance * target);
  }
  const bool is_goal = measure == disk_measure || goal.objective == Objective::count;
  return (is_goal ? goal.tolerance : replica_tolerance) * target;
}

void LoadModel::set_targets(double width) {
  if (racks_.empty()) return;
  // A broker cannot hold less than what may not move, or than the largest replica that it keeps.
  std::vector<LoadVector> floors = immovable_;
  for (size_t i = 0; i < placements_.size(); ++i) {
    for (const int broker : placements_[i].movable) {
      for (const size_t measure : {disk_measure, bytes_in_measure})
        floors[broker][measure] = std::max(floors[broker][measure], replica_loads_[i][measure]);
    }
  }
  for (const size_t measure : {disk_measure, bytes_in_measure, replica_measure}) {
    const double mean = set_targets_of(measure, floors);
    // A count cannot come closer than one replica.
    const double least_slack = measure == replica_measure ? scales_[measure] : 0;
    for (const Brokers& brokers : racks_) {
      for (const int broker : brokers) {
        const int64_t target = targets_[broker][measure];
        const auto slack = static_cast<int64_t>(
            std::max(width * tolerated(measure, static_cast<double>(target), mean), least_slack));
        highs_[broker][measure] = target + slack;
        // An idle link harms nobody.
        lows_[broker][measure] = measure == bytes_in_measure ? 0 : target - slack;
      }
    }
  }
}

bool is_past_trigger(const RelocationRequest& request, const BrokerIndex& index,
                     std::span<const PartitionPlacement> placements) {
  LoadModel model(request, index, placements);
  model.set_targets(request.goal.trigger.value_or(1));
  // A broker that cannot be helped must not set off small moves between the others for ever.
  for (int broker = 0; broker < index.size(); ++broker) {
    const LoadVector& before = model.before(broker);
    const LoadVector& after = model.of_broker(broker);
    const bool is_new = before[replica_measure] == 0 && after[replica_measure] > 0;
    const int64_t closer = model.distance(broker, before) - model.distance(broker, after);
    const bool is_limited = request.max_bytes.has_value();
    if (is_new || (closer > 0 && (is_limited || 10 * closer >= model.distance(broker, before))))
      return true;
  }
  return false;
}

}  // namespace topickeeper::placement

#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/partition_placement.h"

namespace topickeeper::placement {

// A replica's or a broker's load. Each measure is scaled to bytes by how much it matters, and is a
// whole number, so that sums do not depend on their order.
using LoadVector = std::array<int64_t, 3>;

inline constexpr size_t disk_measure = 0;
inline constexpr size_t bytes_in_measure = 1;
inline constexpr size_t replica_measure = 2;

inline LoadVector plus(LoadVector load, const LoadVector& more, int times = 1) {
  for (size_t measure = 0; measure < load.size(); ++measure) load[measure] += times * more[measure];
  return load;
}

// Gives each broker a target for each measure, and a band around it in which the broker counts as
// balanced. A broker that takes no replicas has no target.
class LoadModel {
 public:
  LoadModel(const RelocationRequest& request, const BrokerIndex& index,
            std::span<const PartitionPlacement> placements);

  const LoadVector& of_replica(int placement) const { return replica_loads_[placement]; }
  const LoadVector& of_broker(int broker) const { return loads_[broker]; }
  const LoadVector& before(int broker) const { return loads_before_[broker]; }
  int64_t immovable_bytes(int broker) const { return immovable_[broker][disk_measure]; }

  void transfer(int placement, int from, int to);

  // The targets depend on where the largest replicas are, so set them again after transfers.
  // `width` is the half-width of the bands, in tolerances.
  void set_targets(double width);

  bool has_target(int broker) const {
    return index_.takes_replicas(broker) && index_.may_hold(broker, {});
  }
  const LoadVector& target(int broker) const { return targets_[broker]; }

  // The broker's bytes if they could be divided freely: within its rack, or over all racks.
  double share_of_rack(int broker) const { return rack_shares_[broker]; }
  double share_of_cluster(int broker) const { return cluster_shares_[broker]; }

  // How far `load` is outside the broker's bands. It is 0 inside them.
  int64_t distance(int broker, const LoadVector& load) const {
    return distance(broker, disk_measure, load) + distance(broker, bytes_in_measure, load) +
           distance(broker, replica_measure, load);
  }

  int64_t distance(int broker, size_t measure, const LoadVector& load) const {
    const int64_t beyond =
        std::max(load[measure] - highs_[broker][measure], lows_[broker][measure] - load[measure]);
    if (beyond <= 0) return 0;
    // The step makes even the last few bytes worth a move.
    return measure == disk_measure ? beyond + cost_of_any_move() : beyond;
  }

  // What a move costs besides its bytes, so that of two equally good plans the shorter wins.
  int64_t cost_of_any_move() const { return mean_replica_bytes_ / 100; }

 private:
  LoadVector scaled(int64_t bytes, const PartitionTraffic& traffic) const;
  void set_scales();
  void add_current_replicas();
  void add_to_rack_bounds(const LoadVector& load, int replicas);
  double weight_of(int broker, size_t measure) const;
  // Returns the mean load for each unit of weight.
  double set_targets_of(size_t measure, const std::vector<LoadVector>& floors);
  // How far from `target` a broker may be.
  double tolerated(size_t measure, double target, double mean) const;

  const RelocationRequest& request_;
  const BrokerIndex& index_;
  std::span<const PartitionPlacement> placements_;
  std::vector<Brokers> racks_;  // the brokers that take replicas, by rack
  std::array<double, 3> scales_{};
  int64_t mean_replica_bytes_ = 0;
  // What rack spread makes each rack hold.
  LoadVector least_per_rack_{};
  LoadVector most_per_rack_{};

  std::vector<LoadVector> replica_loads_;  // by placement
  // The rest are by broker.
  std::vector<LoadVector> loads_before_;
  std::vector<LoadVector> immovable_;
  std::vector<LoadVector> loads_;
  std::vector<LoadVector> targets_;
  std::vector<LoadVector> lows_;
  std::vector<LoadVector> highs_;
  std::vector<double> rack_shares_;
  std::vector<double> cluster_shares_;
};

// Whether some broker was empty or far off its target, and the placements bring it closer.
bool is_past_trigger(const RelocationRequest& request, const BrokerIndex& index,
                     std::span<const PartitionPlacement> placements);

}  // namespace topickeeper::placement

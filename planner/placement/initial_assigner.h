#pragma once

#include <deque>
#include <map>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/partition_placement.h"

namespace topickeeper::placement {

// Gives each partition a first placement that meets the hard constraints, and marks the replicas
// that balancing may still move. The placements point into the assigner, so it must outlive them.
class InitialAssigner {
 public:
  // `counts` includes the current replicas, and is kept up to date.
  InitialAssigner(const RelocationRequest& request, const BrokerIndex& index, ReplicaCounts& counts)
      : request_(request), index_(index), counts_(counts) {}

  // Precondition: the partition has enough eligible brokers.
  PartitionPlacement assign(int topic, int partition);

 private:
  const Brokers& eligible_for(const ExistingTopic& topic);
  Brokers replacement_brokers(const Replicas& current, const ExistingTopic& topic) const;
  int replicas_in_rack_of(int broker, const PartitionPlacement& placement) const;

  void choose_replicas_to_keep(PartitionPlacement& placement);
  void add_missing_replicas(PartitionPlacement& placement, const Brokers& replacements) const;

  const RelocationRequest& request_;
  const BrokerIndex& index_;
  ReplicaCounts& counts_;

  // The lists that `PartitionPlacement::eligible` points to.
  std::map<const std::vector<BrokerId>*, Brokers> eligible_by_allowed_;
  std::deque<Brokers> eligible_after_decrease_;
};

}  // namespace topickeeper::placement

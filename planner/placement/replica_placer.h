#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/placement/placement_error.h"

namespace topickeeper {

// Chooses brokers for new partitions, counting the load that the cluster has and all that is
// recorded here since. Ties go to the lowest id, so plans repeat.
class ReplicaPlacer {
 public:
  ReplicaPlacer(const State& state, std::set<BrokerId> drained);

  // Whether new replicas may go on exactly these brokers.
  PlacementResult<void> check_explicit(const Assignment& assignment) const;

  // The brokers that may take a replica, of `allowed` if given, provided there are `needed`.
  PlacementResult<std::vector<BrokerId>> eligible(const std::vector<BrokerId>* allowed,
                                                  int needed) const;

  // Replicas on `pool` for `count` partitions that follow a topic's `existing` ones.
  Assignment place(const Assignment& existing, int count, int replication_factor,
                   const std::vector<BrokerId>& pool) const;

  // Counts replicas as added (1) or taken away (-1).
  void record(const Assignment& assignment, int sign = 1);

 private:
  struct Load {
    int replicas = 0;
    int leaders = 0;
  };

  const State& state_;
  Roster roster_;
  std::map<BrokerId, Load> load_;  // has every known broker: live, or in some assignment
};

}  // namespace topickeeper

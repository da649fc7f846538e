#pragma once

#include <map>
#include <set>
#include <vector>

#include "cluster/model.h"
#include "planner/placement/placement_error.h"

namespace topickeeper {

// Which brokers there are, and the hard constraints on giving one a replica.
struct Roster {
  std::set<BrokerId> known{};  // live, or in some assignment
  std::set<BrokerId> live{};
  std::set<BrokerId> drained{};

  static Roster of(const std::map<BrokerId, Broker>& live, std::set<BrokerId> drained);

  PlacementResult<void> check_known(const std::vector<BrokerId>& ids) const;

  // The brokers that may hold a replica, of `allowed` if given, provided there are `needed`.
  // Those in `holding` have one already, and so need not be live.
  PlacementResult<std::vector<BrokerId>> eligible(const std::vector<BrokerId>* allowed, int needed,
                                                  const Replicas& holding = {}) const;
};

}  // namespace topickeeper

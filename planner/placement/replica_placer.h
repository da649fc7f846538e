#pragma once

#include <map>
#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/placement/disk_room.h"
#include "planner/plan.h"

namespace topickeeper {

// Chooses brokers for new partitions. It counts the cluster's load and all that is added
// afterwards. Ties go to the lowest broker id, so that the same input gives the same plan.
class ReplicaPlacer {
 public:
  ReplicaPlacer(const State& state, std::set<BrokerId> drained, ExcludedBrokers excluded = {},
                const DiskRoom& room = {});

  const ExcludedBrokers& excluded() const { return eligibility_.excluded; }

  // Those that are past their disk's limit. They get a new partition only if it needs them, in
  // order to have enough replicas or racks.
  const std::set<BrokerId>& full_brokers() const { return full_; }

  // Whether new replicas may go on exactly these brokers.
  PlacementResult<void> check_explicit(const Assignment& assignment) const;

  // The brokers that may take a new replica. See BrokerEligibility::eligible.
  PlacementResult<std::vector<BrokerId>> eligible(const std::vector<BrokerId>* allowed, int needed,
                                                  const Replicas& holding = {}) const {
    return eligibility_.eligible(allowed, needed, holding);
  }

  // Places `count` partitions, which follow the topic's `existing` ones, on the brokers in `pool`.
  Assignment place(const Assignment& existing, int count, int replication_factor,
                   const std::vector<BrokerId>& pool) const;

  void add_load(const Assignment& assignment) { change_load(assignment, 1); }
  void remove_load(const Assignment& assignment) { change_load(assignment, -1); }

 private:
  void change_load(const Assignment& assignment, int delta);

  const State& state_;
  BrokerEligibility eligibility_;
  std::set<BrokerId> full_;
  std::map<BrokerId, Load> load_;  // includes every live broker
};

}  // namespace topickeeper

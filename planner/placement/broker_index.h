#pragma once

#include <vector>

#include "planner/placement/broker_eligibility.h"
#include "planner/placement/relocate.h"

namespace topickeeper::placement {

// Brokers by their number in a BrokerIndex, not by id.
using Brokers = std::vector<int>;

// Numbers the known brokers from 0, in order of id, so that tables of brokers can be arrays.
class BrokerIndex {
 public:
  explicit BrokerIndex(const RelocationRequest& request);

  const BrokerEligibility& eligibility() const { return eligibility_; }
  const std::vector<int>& racks() const { return racks_; }
  int size() const { return static_cast<int>(ids_.size()); }

  BrokerId id(int broker) const { return ids_[broker]; }
  int number(BrokerId id) const;  // the broker must be known
  Brokers numbers(const Replicas& replicas) const;

  bool is_live(int broker) const { return live_[broker]; }
  // The replicas of a broker that takes no new ones stay where they are, even in a rebalance.
  bool takes_replicas(int broker) const { return live_[broker] && !excluded_[broker]; }
  bool may_hold(int broker, const ExistingTopic& topic) const;

  // The brokers that may take a new replica of `topic`, sorted.
  Brokers eligible_for(const ExistingTopic& topic) const;

 private:
  BrokerEligibility eligibility_;
  std::vector<BrokerId> ids_;
  std::vector<int> racks_;
  std::vector<bool> live_;
  std::vector<bool> drained_;
  std::vector<bool> excluded_;
};

}  // namespace topickeeper::placement

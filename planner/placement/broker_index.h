#pragma once

#include <vector>

#include "planner/placement/broker_eligibility.h"
#include "planner/placement/relocate.h"

namespace topickeeper::placement {

// Brokers by their number in a Site, which is their rank by id.
using Brokers = std::vector<int>;

// The brokers of one relocation, numbered from 0 so that tables about them are arrays.
class Site {
 public:
  explicit Site(const RelocationRequest& request);

  const Roster& roster() const { return roster_; }
  const std::vector<int>& racks() const { return racks_; }
  int size() const { return static_cast<int>(ids_.size()); }

  BrokerId id(int broker) const { return ids_[broker]; }
  int number(BrokerId id) const;  // of a known broker
  Brokers numbers(const Replicas& replicas) const;

  bool is_live(int broker) const { return live_[broker]; }
  bool may_stay(int broker, const ExistingTopic& topic) const;

  // The brokers that may take a replica of `topic`, sorted.
  Brokers pool(const ExistingTopic& topic) const;

 private:
  Roster roster_;
  std::vector<BrokerId> ids_;
  std::vector<int> racks_;
  std::vector<bool> live_;
  std::vector<bool> drained_;
};

}  // namespace topickeeper::placement

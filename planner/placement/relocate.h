#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/placement/broker_eligibility.h"

namespace topickeeper {

// One topic in a RelocationRequest. What the pointers refer to must outlive the call.
struct ExistingTopic {
  const Assignment* current = nullptr;
  bool pinned = false;                             // it counts as load, but never moves
  std::optional<int> replication_factor{};         // if empty, each partition keeps its own
  const std::vector<BrokerId>* allowed = nullptr;  // sorted; null allows any broker
  const TopicHealth* health = nullptr;             // null if not known
  const std::vector<int64_t>* bytes = nullptr;     // per partition; null if not known
};

struct RelocationRequest {
  std::map<BrokerId, Broker> live{};  // any other id in an assignment is a broker that is down
  std::set<BrokerId> drained{};       // live or not; includes the keys of `replacements`
  std::map<BrokerId, BrokerId> replacements{};  // old to new; each new one is live
  bool rebalance = false;
  std::vector<ExistingTopic> topics{};  // every topic in the cluster
  ExcludedBrokers excluded{};
  std::set<BrokerId> cordoned{};  // a rebalance leaves their partitions alone
  std::map<BrokerId, std::string> down_racks{};
};

// Decides where the replicas of existing topics should be. There is one result for each topic, in
// order. An empty assignment or an error means that the topic stays where it is. The same request
// always gives the same results, and ties go to the lowest broker id.
std::vector<PlacementResult<Assignment>> relocate(const RelocationRequest& request);

}  // namespace topickeeper

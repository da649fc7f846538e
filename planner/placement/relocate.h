#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/placement/placement_error.h"

namespace topickeeper {

// One existing topic. What the pointers refer to outlives the call.
struct ExistingTopic {
  const Assignment* current = nullptr;
  bool pinned = false;                             // counts as load, and never moves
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
  std::vector<ExistingTopic> topics{};  // all of the cluster's
};

// Where each topic's replicas should be, in the order of `topics`. An empty assignment means that
// the topic stays as it is; so does an error. Pure, and ties go to the lowest id.
std::vector<PlacementResult<Assignment>> relocate(const RelocationRequest& request);

}  // namespace topickeeper

#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/state.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/placement/disk_room.h"
#include "spec/settings/rebalance.h"

namespace topickeeper {

// One topic in a RelocationRequest. What the pointers refer to must outlive the call.
struct ExistingTopic {
  const Assignment* current = nullptr;
  bool pinned = false;                             // it counts as load, but never moves
  std::optional<int> replication_factor{};         // if empty, each partition keeps its own
  const std::vector<BrokerId>* allowed = nullptr;  // sorted; null allows any broker
  const TopicHealth* health = nullptr;             // null if not known
  const std::vector<int64_t>* bytes = nullptr;     // per partition; null if not known
  const TopicTraffic* traffic = nullptr;           // null if not known
  std::string_view name{};
};

struct RebalanceGoal {
  Objective objective = Objective::count;
  double tolerance = 0.05;
  // If set, nothing is rebalanced unless a broker is empty, or this many tolerances off its target.
  std::optional<double> trigger{};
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
  RebalanceGoal goal{};
  std::map<BrokerId, int64_t> capacities{};  // of every live broker, or of none
  DiskRoom disk_room{};
  std::optional<int64_t> max_bytes{};  // to copy; only a rebalance holds back for it
  std::set<BrokerId> demoted{};
};

struct Relocation {
  // One for each topic, in order. An empty assignment or an error means that it stays where it is.
  std::vector<PlacementResult<Assignment>> targets{};
  std::vector<std::string> limits{};  // what keeps a rebalance from being even
};

// Decides where the replicas of existing topics should be. The same request always gives the same
// result, and ties go to the lowest broker id.
Relocation relocate(const RelocationRequest& request);

}  // namespace topickeeper

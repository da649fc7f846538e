#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include <tl/expected.hpp>

#include "cluster/model.h"
#include "spec/rule.h"

namespace topickeeper {

// Why replicas cannot be placed. The rule is `busy` if it would be enough for a broker to come
// back.
struct PlacementError {
  Rule rule = Rule::placement;
  std::string message{};  // follows "'orders' cannot be placed: "
  std::string hint{};
};

template <typename T>
using PlacementResult = tl::expected<T, PlacementError>;

// Why a broker takes no new replica, although it keeps those that it has.
struct Exclusion {
  std::string reason{};  // follows "broker 3 is "
  std::string hint{};
};

using ExcludedBrokers = std::map<BrokerId, Exclusion>;

// "broker 3 is cordoned".
std::string describe_exclusion(BrokerId id, const Exclusion& exclusion);

// The cluster's brokers, and the hard constraints on which of them may hold a replica.
struct BrokerEligibility {
  std::set<BrokerId> known{};  // live, or in some assignment
  std::set<BrokerId> live{};
  std::set<BrokerId> drained{};
  ExcludedBrokers excluded{};

  static BrokerEligibility of(const std::map<BrokerId, Broker>& live, std::set<BrokerId> drained,
                              ExcludedBrokers excluded);

  PlacementResult<void> check_known(const std::vector<BrokerId>& ids) const;

  // The brokers that may hold a replica, limited to `allowed` unless that is null. If there are
  // fewer than `needed`, the error names the constraint that left too few. The brokers in `holding`
  // already have a replica, so they may be down or excluded.
  PlacementResult<std::vector<BrokerId>> eligible(const std::vector<BrokerId>* allowed, int needed,
                                                  const Replicas& holding = {}) const;
};

}  // namespace topickeeper

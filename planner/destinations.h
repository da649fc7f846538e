#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "planner/options.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/plan.h"

// Which brokers take no new replicas, and the store entries through which one owner's drain reaches
// every other run.
namespace topickeeper {

// Makes the owner's drain entry agree with the settings. A run that may have missed a part of the
// repository only adds brokers to it. Without an owner, nothing is recorded.
//
// With `owners`, one of them has the entry, and those of the others are removed.
std::vector<StoreUpdate> drain_updates(const Desired& desired, const State& state,
                                       const PlanOptions& options);

// The brokers that are cordoned, or that some settings drain, once `updates` have been written.
// Leaves out those that this run drains itself.
ExcludedBrokers excluded_brokers(const State& state, const PlanOptions& options,
                                 std::span<const StoreUpdate> updates);

// The same, for a run that writes its own `drain_updates`.
ExcludedBrokers excluded_brokers(const Desired& desired, const State& state,
                                 const PlanOptions& options);

// Every broker that takes no new replica: the excluded ones, and those that this run drains.
std::set<BrokerId> closed_brokers(const ExcludedBrokers& excluded, const PlanOptions& options);

// A warning for each drain entry that cannot be decoded.
std::vector<std::string> unreadable_drains(const State& state);

}  // namespace topickeeper

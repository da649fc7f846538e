#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/state.h"
#include "planner/planner.h"

namespace topickeeper {

// A reviewed plan, with the topics and store entries that it touches as they were at the review.
struct SavedPlan {
  Plan plan{};
  ByName<TopicState> topics{};
  ByName<std::string> store_entries{};
  std::map<BrokerId, int64_t> capacities{};  // from a load file
};

SavedPlan save_plan(const Plan& plan, const State& state);

std::string encode(const SavedPlan& saved);
Result<SavedPlan> decode_saved_plan(std::string_view data);

// What `stale_reasons` needs to have been read, in addition to the cluster's topics and brokers.
RequiredFacts required_facts(const SavedPlan& saved, const State& state,
                             const PlanOptions& options);

// Every reason why the plan may no longer be applied. Either something that it touches has changed,
// or the rules now find a violation that was not waived at the review.
std::vector<std::string> stale_reasons(const SavedPlan& saved, const State& state,
                                       const PlanOptions& options);

}  // namespace topickeeper

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cluster/state.h"
#include "planner/planner.h"

namespace topickeeper {

// A reviewed plan, with all that it touches as it was then.
struct SavedPlan {
  Plan plan{};
  ByName<TopicState> topics{};
  ByName<std::string> store_entries{};
};

SavedPlan save_plan(const Plan& plan, const State& state);

std::string encode(const SavedPlan& saved);
Result<SavedPlan> decode_saved_plan(std::string_view data);

// What `stale_reasons` will want to know beyond the base state.
RequiredFacts needs(const SavedPlan& saved, const State& state, const PlanOptions& options);

// Every reason why the plan is no longer the one that was reviewed: what it touches has changed,
// or the rules now find something that its review did not consent to.
std::vector<std::string> stale_reasons(const SavedPlan& saved, const State& state,
                                       const PlanOptions& options);

}  // namespace topickeeper

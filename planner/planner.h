#pragma once

#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/options.h"
#include "planner/plan.h"
#include "spec/desired.h"

namespace topickeeper {

// Both are pure: the same input gives the same result, with no I/O, clock or randomness.

// What `make_plan` will want to know beyond the base state.
RequiredFacts needs(const Desired& desired, const State& state, const PlanOptions& options);

// The safe actions that bring `state` to `desired`, and why any others are held back.
Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options);

}  // namespace topickeeper

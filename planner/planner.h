#pragma once

#include "cluster/state.h"
#include "planner/options.h"
#include "planner/plan.h"
#include "spec/desired.h"

namespace topickeeper {

// Both functions are pure. They use no I/O, clock or randomness.

// What `make_plan` needs to have been read, in addition to the cluster's topics and brokers.
RequiredFacts required_facts(const Desired& desired, const State& state,
                             const PlanOptions& options);

// The safe actions that bring `state` to `desired`, with a refusal for each change that is unsafe.
Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options);

}  // namespace topickeeper

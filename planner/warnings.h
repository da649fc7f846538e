#pragma once

#include <vector>

#include "planner/diff.h"
#include "planner/options.h"
#include "planner/plan.h"

// Warnings that no rule gives.
namespace topickeeper {

// About what the run could not see, or was asked for in vain.
std::vector<Warning> advice_on_run(const Desired& desired, const State& state,
                                   const PlanOptions& options);

// About one resource that is not refused.
std::vector<Warning> advice_on(const ResourceDiff& diff, const State& state);

}  // namespace topickeeper

#pragma once

#include "planner/options.h"
#include "planner/plan.h"
#include "planner/reassignment/resume.h"

// What earlier moves have left behind.
namespace topickeeper {

// Adds to a plan that moves nothing the throttles to restore.
void restore_leftover_throttles(const State& state, const Resumption& resumption,
                                const PlanOptions& options, Plan& plan);

// Of moves and throttles that this back end's records do not explain.
std::vector<Warning> unexplained_moves(const Desired& desired, const State& state,
                                       const PlanOptions& options);

}  // namespace topickeeper

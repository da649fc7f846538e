#pragma once

#include "planner/options.h"
#include "planner/plan.h"

// Throttles and store entries that earlier moves have left behind.
namespace topickeeper {

// Adds actions that restore the throttles of moves that have ended. Precondition: the plan moves
// nothing.
void restore_leftover_throttles(const Desired& desired, const State& state,
                                const PlanOptions& options, Plan& plan);

// Adds store updates that remove the heartbeats of runners that have died.
void remove_lapsed_heartbeats(const State& state, const PlanOptions& options, Plan& plan);

// Warnings about moves and throttles that this back end's store entries do not explain.
std::vector<Warning> unexplained_moves(const Desired& desired, const State& state,
                                       const PlanOptions& options);

}  // namespace topickeeper

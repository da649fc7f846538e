#pragma once

#include "planner/options.h"
#include "planner/plan.h"

// Throttles and store entries that earlier moves have left behind.
namespace topickeeper {

// Whether a topic's throttle lists name single replicas, as a move does. The value "*" is
// somebody's permanent setting.
bool lists_throttled_replicas(const ConfigMap& config);

// The resources whose recorded throttles no move needs. `now` is in milliseconds since 1970.
std::vector<ResourceKey> leftover_throttles(const State& state, int64_t now);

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

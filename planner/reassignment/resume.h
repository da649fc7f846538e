#pragma once

#include "planner/options.h"
#include "planner/plan.h"
#include "planner/unfinished_moves.h"

namespace topickeeper {

// Finds out how far each recorded move has got, and who may continue it. A run resumes the moves of
// its own owner whose runner is not alive, if their topics are in scope and not paused.
Resumption resume_moves(const Desired& desired, const State& state, const PlanOptions& options);

// When the last heartbeat lapses that keeps this run from resuming a move, if any does. The runner
// may just have been killed, which only waiting can tell.
std::optional<int64_t> resumable_at(const State& state, const PlanOptions& options);

// Tells of the recorded moves that the plan leaves alone.
std::vector<Warning> others_moves_warnings(const Resumption& resumption,
                                           const PlanOptions& options);

}  // namespace topickeeper

#pragma once

#include "planner/options.h"
#include "planner/unfinished_moves.h"

namespace topickeeper {

// Reads the stored moves of the topics that are in scope and not paused, and finds out how far each
// has got.
Resumption resume_moves(const Desired& desired, const State& state, const PlanOptions& options);

}  // namespace topickeeper

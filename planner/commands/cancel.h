#pragma once

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

namespace topickeeper {

// Cancels the running moves of these partitions, and takes them out of our own recorded moves.
Plan plan_cancellation(const ReassignmentTargets& targets, const State& state);

}  // namespace topickeeper

#pragma once

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

namespace topickeeper {

// Cancels the running moves of these partitions, and removes them from our stored moves.
Plan plan_cancellation(const ReassignmentTargets& targets, const State& state);

}  // namespace topickeeper

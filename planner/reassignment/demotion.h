#pragma once

#include "planner/options.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/plan.h"

namespace topickeeper {

// Placement has put other replicas in front of the demoted brokers. This adds an election where one
// of them leads without being first, and refuses the topics that they go on leading.
void finish_demotion(const State& state, const PlanOptions& options,
                     const ByName<PlacementError>& pinned, Plan& plan);

}  // namespace topickeeper

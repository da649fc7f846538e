#pragma once

#include "planner/options.h"
#include "planner/placement/broker_eligibility.h"
#include "planner/plan.h"

namespace topickeeper {

// Fails if the cluster lacks a request that it takes.
Result<void> check_can_demote(const State& state);

// Placement has put other replicas in front of the demoted brokers. This adds an election where one
// of them leads without being first, and refuses the topics that they go on leading.
void finish_demotion(const State& state, const PlanOptions& options,
                     const ByName<PlacementError>& pinned, Plan& plan);

}  // namespace topickeeper

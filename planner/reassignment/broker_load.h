#pragma once

#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"

namespace topickeeper {

// Each broker's replicas and preferred leaders, before and after the plan's actions.
std::vector<BrokerLoad> broker_loads(const State& state, const Plan& plan);

// Fills in the bytes that each of the plan's moves will copy, where sizes are known.
void weigh_moves(const State& state, Plan& plan);

}  // namespace topickeeper

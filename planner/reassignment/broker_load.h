#pragma once

#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"

namespace topickeeper {

std::vector<BrokerLoad> broker_loads(const State& state, const Plan& plan);

// Fills in how many bytes the plan's moves will copy, where the partition sizes are known.
void add_move_sizes(const State& state, Plan& plan);

}  // namespace topickeeper

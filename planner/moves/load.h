#pragma once

#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"

namespace topickeeper {

// Each broker's replicas and preferred leaders, before and after `actions`.
std::vector<BrokerLoad> broker_loads(const State& state, const std::vector<Action>& actions);

}  // namespace topickeeper

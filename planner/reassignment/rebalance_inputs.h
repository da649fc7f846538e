#pragma once

#include <string>
#include <vector>

#include "planner/options.h"
#include "planner/placement/relocate.h"

namespace topickeeper {

// Completes the request for a rebalance, whose topics are already listed. Returns a warning for
// each signal that is missing, and fails if the objective cannot do without one.
PlacementResult<std::vector<std::string>> set_rebalance_goal(const State& state,
                                                             const PlanOptions& options,
                                                             RelocationRequest& request);

}  // namespace topickeeper

#pragma once

#include "planner/planner.h"

namespace topickeeper {

// Carries the owners in `source` over to `target`, the same cluster reached another way.
Plan plan_store_copy(const State& source, const State& target, const PlanOptions& options);

}  // namespace topickeeper

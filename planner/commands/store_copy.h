#pragma once

#include "planner/options.h"
#include "planner/plan.h"

namespace topickeeper {

// Copies owners, pauses and spent waivers from the store of `source` to that of `target`. Both are
// the same cluster, reached through different back ends.
Plan plan_store_copy(const State& source, const State& target, const PlanOptions& options);

}  // namespace topickeeper

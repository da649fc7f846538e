#pragma once

#include <vector>

#include "cluster/state.h"
#include "planner/health/finding.h"
#include "planner/options.h"

namespace topickeeper {

RequiredFacts facts_to_check(const State& state, const PlanOptions& options);

// Everything that is wrong with the cluster, with the errors first. Topics whose health `state`
// lacks are checked only as far as their assignments go.
std::vector<Finding> check_cluster(const State& state, const PlanOptions& options);

}  // namespace topickeeper

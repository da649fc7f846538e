#pragma once

#include <set>

#include "planner/options.h"

namespace topickeeper {

// The scope that brings an earlier plan of everything up to date. `changed` are the resources and
// store entries that have changed in the cluster since, and `differing` are those that still
// differed from their manifests. The result is `options.scope` if everything has to be planned.
// Precondition: the manifests, the settings and the live brokers are the same as for that plan.
Scope scope_of_changes(const std::set<ResourceKey>& changed, const std::set<ResourceKey>& differing,
                       const Desired& desired, const State& state, PlanOptions options);

}  // namespace topickeeper

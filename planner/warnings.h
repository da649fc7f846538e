#pragma once

#include <vector>

#include "planner/diff.h"
#include "planner/options.h"
#include "planner/plan.h"

// Warnings that do not come from a safety rule.
namespace topickeeper {

// The declared topics whose health the plan reports. Where that is costly to read, these are only
// the ones with a replica on a broker that is down.
std::vector<std::string> topics_to_warn_of(const Desired& desired, const State& state,
                                           const PlanOptions& options);

// Warnings about unhealthy topics, about what the run could not read, and about options that had no
// effect.
std::vector<Warning> run_warnings(const Desired& desired, const State& state,
                                  const PlanOptions& options);

// Warnings about one resource that is not refused.
std::vector<Warning> resource_warnings(const ResourceDiff& diff, const State& state);

}  // namespace topickeeper

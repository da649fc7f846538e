#pragma once

#include <vector>

#include "planner/diff.h"
#include "planner/options.h"
#include "planner/plan.h"

// Warnings that do not come from a safety rule.
namespace topickeeper {

// Warnings about what the run could not read, and about options that had no effect.
std::vector<Warning> run_warnings(const Desired& desired, const State& state,
                                  const PlanOptions& options);

// Warnings about one resource that is not refused.
std::vector<Warning> resource_warnings(const ResourceDiff& diff, const State& state);

}  // namespace topickeeper

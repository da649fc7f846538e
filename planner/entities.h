#pragma once

#include <vector>

#include "planner/planner.h"

// Planning quotas, broker configs and ACLs, which differ only in a few rules.
namespace topickeeper {

// What has to be read to plan them. Nothing, if none is declared or owned.
std::vector<ResourceKey> entities_to_read(const Desired& desired, const State& state,
                                          const PlanOptions& options);

// Adds their actions, refusals and warnings to `plan`.
void plan_entities(const Desired& desired, const State& state, const PlanOptions& options,
                   Plan& plan);

}  // namespace topickeeper

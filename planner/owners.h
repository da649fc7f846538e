#pragma once

#include <string>

#include "planner/options.h"
#include "planner/ownership.h"
#include "planner/plan.h"
#include "spec/desired.h"

// What a plan gains when the settings have `owners`.
namespace topickeeper {

// The owner that declares the resource. Failing that, the recorded owner, if the settings let it
// have the resource. Failing that, empty.
std::string current_owner(const ResourceKey& resource, const Desired& desired, const State& state,
                          const Settings& settings);

// Whether the plan lists unmanaged resources, for which it needs all ACLs.
bool lists_unmanaged(const Desired& desired, const PlanOptions& options);

// Whether the topic is recorded for an owner whose manifests have errors.
bool has_stopped_owner(const std::string& topic, const Desired& desired, const State& state);

// Adds the refusals of rejected declarations, the stopped owners and the unmanaged resources, and
// gives each item of the plan its owner.
void add_owners(const Desired& desired, const Orphans& orphans, const State& state,
                const PlanOptions& options, Plan& plan);

// The plan's changes, refusals, warnings and unmanaged resources, by owner.
ByName<Plan> split_by_owner(const Plan& plan);

}  // namespace topickeeper

#pragma once

#include <span>
#include <string>

#include "base/diagnostic.h"
#include "planner/plan.h"
#include "spec/desired.h"

// The JSON that scripts depend on. Fields may be added, but never renamed or removed.
namespace topickeeper {

std::string validation_json(const Desired& desired, const Diagnostics& diagnostics,
                            const Plan& findings);

// For a run that ended before it had a plan.
std::string diagnostics_json(const Diagnostics& diagnostics);

// With `outcomes`, each action also has its result.
std::string plan_json(const Plan& plan, std::span<const Outcome> outcomes = {});

}  // namespace topickeeper

#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/diff.h"
#include "planner/plan.h"

// An entry's consent to give up data is good for one use. Otherwise a forgotten line would undo an
// emergency measure months later. A record in the cluster marks it as spent for as long as the line
// stays in the manifest.
namespace topickeeper {

bool is_spent(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state);

// The line as a manifest spells it.
std::string to_string(const RuleWaiver& waiver);

// Whether the plan makes the declared changes to a resource.
enum class Approval { held_back, granted };

// Adds to `plan` the marks to set and to remove for one resource, and warns of lines that are no
// longer needed. `used` are those that lifted a refusal.
void account_for_consent(const ResourceDiff& diff, std::span<const RuleWaiver* const> used,
                         Approval approval, const State& state, Plan& plan);

}  // namespace topickeeper

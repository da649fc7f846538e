#pragma once

#include <span>
#include <string>

#include "planner/diff.h"
#include "planner/plan.h"

// A manifest's waiver of a rule that protects data can be used only once. Otherwise a forgotten
// waiver could undo an emergency change months later. A store entry marks the waiver as spent for
// as long as it stays in the manifest.
namespace topickeeper {

bool is_spent(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state);

// The waiver as it is written in a manifest.
std::string to_string(const RuleWaiver& waiver);

enum class Approval { held_back, granted };

// Adds the store updates that mark one resource's waivers as spent, and those that forget removed
// waivers. Warns of waivers that are no longer needed. `used` lists those that prevented a refusal.
void track_waivers(const ResourceDiff& diff, std::span<const RuleWaiver* const> used,
                   Approval approval, const State& state, Plan& plan);

}  // namespace topickeeper

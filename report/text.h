#pragma once

#include <span>
#include <string>

#include "planner/plan.h"
#include "report/style.h"

namespace topickeeper {

// The changes, warnings and refusals, closed by `plan_summary`.
std::string plan_text(const Plan& plan, Style style);

// "Plan: 1 to add, 2 to change, 0 to destroy.", or "No changes. ...".
std::string plan_summary(const Plan& plan);

// "Moves: 12 partitions, 24 replicas to copy at up to 50MiB/s a broker."
std::string move_summary(const Plan& plan);

// What did not succeed, and a closing line that agrees with the exit code.
std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style);

// "604800000 (7d)".
std::string with_human_form(std::string_view key, std::string_view value);

}  // namespace topickeeper

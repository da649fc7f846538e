#pragma once

#include <span>
#include <string>

#include "planner/plan.h"
#include "report/text/style.h"

namespace topickeeper {

// The changes, warnings and refusals, closed by `plan_summary`.
std::string plan_text(const Plan& plan, Style style);

// "Plan: 1 to add, 2 to change, 0 to destroy.", or "No changes. ...".
std::string plan_summary(const Plan& plan);

// What the base declares and the branch does not: topics, and whatever else stays.
std::vector<std::string> undeclared_by_branch(const Plan& plan);

// "1 ACL no longer declared, but the access stays as it is." Empty if the branch has no such thing.
std::string left_summary(const Plan& plan);

// "2 actions stored in ZooKeeper, but unconfirmed: ...". Empty if there are none.
std::string unconfirmed_summary(std::span<const Outcome> outcomes);

// "Moves: 12 partitions, 24 replicas to copy at up to 50MiB/s a broker."
std::string move_summary(const Plan& plan);

// What did not succeed, and a closing line that agrees with the exit code.
std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style);

// "604800000 (7d)".
std::string with_human_form(std::string_view key, std::string_view value);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "planner/plan.h"
#include "report/text/style.h"

namespace topickeeper {

// The changes, warnings and refusals, followed by `plan_summary`.
std::string plan_text(const Plan& plan, Style style);

// The paragraph of `plan_text` that is about one resource.
std::string change_text(const ResourceChange& change, Style style);

// "Plan: 1 to add, 2 to change, 0 to destroy.", or "No changes. ...".
std::string plan_summary(const Plan& plan);

// The resources that the base revision declares and the branch does not.
std::vector<std::string> undeclared_by_branch(const Plan& plan);

// "1 ACL no longer declared, but the access stays as it is.", if the branch has any such resource.
std::optional<std::string> undeclared_summary(const Plan& plan);

// "2 actions stored in ZooKeeper, but unconfirmed: ...", if there are any.
std::optional<std::string> unconfirmed_summary(std::span<const Outcome> outcomes);

// "Moves: 12 partitions, 24 replicas to copy at up to 50MiB/s a broker."
std::string move_summary(const Plan& plan);

// "50MiB/s", or "unlimited" for 0.
std::string throttle_text(int64_t bytes_per_second);

// "Apply complete: 1 added, 2 changed, 0 destroyed." It agrees with the exit code.
std::string outcomes_summary(const Plan& plan, std::span<const Outcome> outcomes);

// The actions that did not succeed, followed by `outcomes_summary`.
std::string outcomes_text(const Plan& plan, std::span<const Outcome> outcomes, Style style);

}  // namespace topickeeper

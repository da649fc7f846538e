#pragma once

#include <optional>
#include <string>

#include "planner/planner.h"

namespace topickeeper {

struct PlannedRevision {
  const Desired& desired;
  const PlanOptions& options;
  const Plan& plan;
};

// The branch's plan, with the origin of each item. An item that is also in the base's plan for the
// same cluster was not caused by the branch. If the base could not be loaded and counts as empty,
// `base_problem` says why.
Plan with_origins(const PlannedRevision& branch, const PlannedRevision& base,
                  const std::optional<std::string>& base_problem);

// The state that applying `base` to an empty cluster would give, for `PlanBasis::declared`.
// `branch` supplies the partition and replica counts that the base omits.
State assumed_state(const Desired& base, const Settings& base_settings, const Desired& branch,
                    const Settings& settings);

// Whether the branch causes any action, any refusal, or any error in an owner's manifests. Without
// origins, it causes all of them.
bool has_own_actions(const Plan& plan);
bool has_own_refusals(const Plan& plan);
bool has_own_errors(const Plan& plan);

}  // namespace topickeeper

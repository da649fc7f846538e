#pragma once

#include "planner/planner.h"

// Judging a branch against the revision that it started from.
namespace topickeeper {

struct PlannedRevision {
  const Desired& desired;
  const PlanOptions& options;
  const Plan& plan;
};

// The branch's plan, with the origin of each item: what the base's plan for the same cluster also
// holds was there before the branch. `base_problem` says why the base counts as empty, if it does.
Plan with_origins(const PlannedRevision& branch, const PlannedRevision& base,
                  const std::string& base_problem);

// The cluster as it would be had `base` been applied to an empty one, for `PlanBasis::declared`.
// `branch` supplies the counts that the base omits.
State assumed_state(const Desired& base, const Settings& base_settings, const Desired& branch,
                    const Settings& settings);

// Whether the branch itself has any. Without origins, everything is the branch's.
bool has_own_actions(const Plan& plan);
bool has_own_refusals(const Plan& plan);

}  // namespace topickeeper

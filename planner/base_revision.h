#pragma once

#include "planner/planner.h"

// Judging a branch against the revision that it started from.
namespace topickeeper {

struct PlannedRevision {
  const Desired& desired;
  const PlanOptions& options;
  const Plan& plan;
};

// What the base's plan for the same cluster also holds was there before the branch.
Origins find_origins(const PlannedRevision& branch, const PlannedRevision& base);

// The refusals that need no cluster, taking `base` to be what the cluster holds. With no base,
// every topic is new and only the policy is checked.
Plan check_offline(const Desired& desired, const Desired* base, const PlanOptions& options);

// Whether the branch itself has any. Without origins, everything is the branch's.
bool has_own_actions(const Plan& plan);
bool has_own_refusals(const Plan& plan);

}  // namespace topickeeper

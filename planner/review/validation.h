#pragma once

#include <optional>
#include <set>
#include <string>

#include "planner/options.h"
#include "planner/plan.h"
#include "spec/base_revision.h"

namespace topickeeper {

// Runs the safety rules on manifests without reading a cluster, for one or more clusters' settings.
class Validator {
 public:
  // Without `base`, every declared resource counts as new. `cluster`, unless it is empty, is named
  // in the messages.
  void check(const Desired& desired, PlanOptions options, const std::optional<BaseRevision>& base,
             const std::string& cluster);

  // Has only refusals and warnings. A message that several clusters share appears once.
  const Plan& findings() const { return findings_; }

 private:
  Plan findings_;
  std::set<std::string> seen_;
};

}  // namespace topickeeper

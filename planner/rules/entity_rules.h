#pragma once

#include "planner/rules/rules.h"

namespace topickeeper {

struct EntityDiff {
  const EntitySpec& spec;
  std::vector<ConfigChange> changes{};
  bool in_mass_prune = false;
};

// Runs every rule over one quota, broker or ACL that could be read.
Verdict judge(const EntityDiff& diff, const State& state, const PlanOptions& options);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/diff.h"
#include "planner/placement/replica_placer.h"
#include "planner/reassignment/resume.h"
#include "planner/rules/rules.h"

namespace topickeeper {

// Every topic's moves, whatever asked for them: a manifest, a drain, a rebalance or an earlier run.
struct PlannedMoves {
  ByName<Reassign> actions{};
  std::set<std::string> held_back{};  // declared topics whose replicas cannot be made as declared
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  ByName<std::vector<const RuleWaiver*>> used_consent{};
};

struct MoveInputs {
  const Desired& desired;
  const State& live;
  const State& outlook;  // see Resumption
  const Resumption& resumption;
  const PlanOptions& options;
  std::span<const ResourceDiff* const> approved;  // the topics that passed the rules
  const RuleContext& rules;
};

// Leaves `placer` counting the load as it will be after the moves.
PlannedMoves plan_moves(const MoveInputs& inputs, ReplicaPlacer& placer);

// The topics that could move in this plan, and so need their health known.
std::vector<std::string> movable_topics(const Desired& desired, const State& state,
                                        const PlanOptions& options);

}  // namespace topickeeper

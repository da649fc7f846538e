#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "planner/diff.h"
#include "planner/placement/replica_placer.h"
#include "planner/rules/rules.h"
#include "planner/unfinished_moves.h"

namespace topickeeper {

// The moves of every topic, whether for a manifest, a drain, a rebalance or an earlier run.
struct PlannedMoves {
  ByName<Reassign> actions{};
  std::set<std::string> held_back{};  // topics whose replicas cannot be placed as declared
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  ByName<std::vector<const RuleWaiver*>> used_waivers{};
  ByName<PlacementError> pinned{};  // why placement may not move these; only for a demotion
};

struct MoveInputs {
  const Desired& desired;
  const State& live;
  const State& projected_state;  // see Resumption
  const Resumption& resumption;
  const PlanOptions& options;
  std::span<const ResourceDiff* const> approved;  // the topics that passed the rules
  const RuleContext& rules;
};

// If not, `plan_moves` would look at every topic and find nothing.
bool may_move(const MoveInputs& inputs);

// Also updates `placer` to the load after the moves.
PlannedMoves plan_moves(const MoveInputs& inputs, ReplicaPlacer& placer);

// An action that finishes the running moves of an earlier run, on that run's terms.
Reassign resumed_action(const std::string& topic, const TopicIdentity& identity,
                        const UnfinishedMoves& unfinished, const PlanOptions& options);

// Adds the rules that these warnings show to be waived. A later run that resumes the moves then
// need not waive them again.
void record_waivers(const std::vector<Warning>& warnings, Reassign& action);

// The topics that this plan might move. Their health and sizes have to be read first.
std::vector<std::string> movable_topics(const Desired& desired, const State& state,
                                        const PlanOptions& options);

}  // namespace topickeeper

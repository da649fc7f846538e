#pragma once

#include <span>

#include "cluster/data_loss.h"
#include "planner/rules/rules.h"

// The checks behind the safety rules. The tables in rules.cpp say when each one runs.
namespace topickeeper::checks {

// One topic's moves, with the losses that their destinations' defaults would cause.
struct ProposedMoves {
  std::span<const Move> moves;
  MoveLosses losses;
  const DiskRoom& room;  // that the plan's earlier moves have left
};

using Check = RuleViolations(const ResourceDiff& diff, const RuleContext& context);
using MoveCheck = RuleViolations(const ResourceDiff& diff, const ProposedMoves& proposed,
                                 const RuleContext& context);

// topic_structure.cpp
Check internal_topic, unreadable, busy, name_collision, incomplete, partition_shrink,
    reduce_replication;
MoveCheck reduce_replication_on_resume;

// Whether an earlier run recorded the move, and it leaves fewer replicas. The diff does not show
// that.
bool resumes_reduction(const Move& move, const ResourceDiff& diff, const RuleContext& context);

// configs.cpp
Check unstorable_name, missing_feature, invalid_config, local_retention, rejected_config;
MoveCheck unsupported_release;

// min_isr.cpp
Check min_isr, min_isr_default;
MoveCheck min_isr_on_destination;

// data_loss.cpp
Check data_loss, data_loss_by_default;
MoveCheck data_loss_on_destination;

// disk_full.cpp
MoveCheck disk_full;

// policy.cpp
Check policy;
// The owner whose own policy and budget apply: the one that declares the topic, or for a command
// the one whose boundary has it. Null if there is none.
const std::pair<const std::string, Owner>* accountable_owner(const ResourceDiff& diff,
                                                             const Settings& settings);

// budget.cpp
Check budget;
ByName<std::string> find_over_budget(std::span<const ResourceDiff> diffs, const Desired& desired,
                                     const State& state, const Settings& settings);

// lockout.cpp
Check lockout, own_login;

// ownership.cpp
Check grantees_acl, other_owner, mass_delete;

// deletion.cpp
Check protected_topic, delete_nonempty, delete_in_use;

}  // namespace topickeeper::checks

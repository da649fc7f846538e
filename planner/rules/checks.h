#pragma once

#include "planner/rules/rules.h"

// One function per safety rule, named after it. rules.cpp has the tables.
namespace topickeeper::checks {

using Check = RuleViolations(const ResourceDiff& diff, const RuleContext& context);
using MoveCheck = RuleViolations(const ResourceDiff& diff, std::span<const Move> moves,
                                 const RuleContext& context);

// shape.cpp
Check internal_topic, unreadable, busy, name_collision, incomplete, partition_shrink,
    reduce_replication;

// configs.cpp
Check unstorable_name, invalid_config, rejected_config;
MoveCheck unsupported_release;

// min_isr.cpp
Check min_isr, min_isr_default;
MoveCheck min_isr_on_destination;

// data_loss.cpp
Check data_loss, data_loss_by_default;
MoveCheck data_loss_on_destination;

// policy.cpp
Check policy;

// lockout.cpp
Check lockout;

// ownership.cpp
Check other_owner, mass_delete;

// deletion.cpp
Check protected_topic, delete_nonempty, delete_in_use;

}  // namespace topickeeper::checks

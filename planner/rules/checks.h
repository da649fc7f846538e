#pragma once

#include "planner/rules/rules.h"

// One function per safety rule, named after it. rules.cpp has the table.
namespace topickeeper::checks {

// shape.cpp
Objections internal_topic(const TopicDiff& diff, const RuleContext& context);
Objections unreadable(const TopicDiff& diff, const RuleContext& context);
Objections busy(const TopicDiff& diff, const RuleContext& context);
Objections name_collision(const TopicDiff& diff, const RuleContext& context);
Objections incomplete(const TopicDiff& diff, const RuleContext& context);
Objections partition_shrink(const TopicDiff& diff, const RuleContext& context);
Objections reduce_replication(const TopicDiff& diff, const RuleContext& context);

// configs.cpp
Objections invalid_config(const TopicDiff& diff, const RuleContext& context);
Objections min_isr(const TopicDiff& diff, const RuleContext& context);

// data_loss.cpp
Objections data_loss(const TopicDiff& diff, const RuleContext& context);
// What is lost if the value in force of a topic config changes; empty if nothing. A value is
// missing where it is a default that cannot be seen.
std::string consequence_of(std::string_view key, std::optional<std::string> from,
                           std::optional<std::string> to, bool compacted);

// policy.cpp
Objections policy(const TopicDiff& diff, const RuleContext& context);

// ownership.cpp
Objections other_owner(const TopicDiff& diff, const RuleContext& context);
Objections mass_delete(const TopicDiff& diff, const RuleContext& context);

// deletion.cpp
Objections protected_topic(const TopicDiff& diff, const RuleContext& context);
Objections delete_nonempty(const TopicDiff& diff, const RuleContext& context);
Objections delete_in_use(const TopicDiff& diff, const RuleContext& context);

}  // namespace topickeeper::checks

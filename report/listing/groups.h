#pragma once

#include <span>
#include <string>

#include "cluster/groups.h"
#include "planner/commands/reset_offsets.h"

namespace topickeeper {

enum class GroupDetail { offsets, members, assignments, state };

std::string group_text(const ConsumerGroup& group, GroupDetail detail, const LogOffsets& ends);
std::string group_states_text(const ByName<std::string>& states);
std::string groups_json(std::span<const ConsumerGroup> groups, const LogOffsets& ends);

// Each group holds its new offsets.
std::string new_offsets_text(std::span<const ConsumerGroup> groups);
std::string new_offsets_json(std::span<const ConsumerGroup> groups, ResetMode mode);

}  // namespace topickeeper

#pragma once

#include <set>
#include <span>
#include <string>

#include "cluster/groups.h"

// Consumer groups in the columns of kafka-consumer-groups, and as JSON.
namespace topickeeper {

std::string group_names_text(const std::set<std::string>& names);
std::string group_names_json(const std::set<std::string>& names);

std::string group_offsets_text(const ConsumerGroup& group, const LogOffsets& ends);
std::string group_members_text(const ConsumerGroup& group);
std::string group_state_text(const ConsumerGroup& group);
std::string groups_json(std::span<const ConsumerGroup> groups, const LogOffsets& ends);

// Here each group's offsets are its new ones.
std::string new_offsets_text(std::span<const ConsumerGroup> groups);
std::string new_offsets_json(std::span<const ConsumerGroup> groups, bool executed);

}  // namespace topickeeper

#pragma once

#include <span>
#include <string>

#include "cluster/state.h"
#include "planner/commands/reassign.h"
#include "spec/reassignment_file.h"

// These use the exact wording of kafka-reassign-partitions, because scripts search for it.
namespace topickeeper {

std::string reassignment_list_text(const State& state);

std::string verification_text(std::span<const VerifiedMove> moves);

// The output of --generate.
std::string proposal_text(const ReassignmentTargets& current, const ReassignmentTargets& proposed);

// What --execute prints before it starts.
std::string rollback_text(const ReassignmentTargets& current);

}  // namespace topickeeper

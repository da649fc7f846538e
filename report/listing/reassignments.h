#pragma once

#include <span>
#include <string>

#include "cluster/state.h"
#include "planner/commands/reassign.h"
#include "spec/reassignment_file.h"

// Where kafka-reassign-partitions prints the same, these use its exact wording, because scripts
// search for it.
namespace topickeeper {

std::string reassignment_list_text(const State& state);

// What --list adds to Kafka's output. Empty if no move is recorded.
std::string recorded_moves_text(std::span<const RecordedMoves> recorded, const State& state);

std::string verification_text(std::span<const VerifiedMove> moves);

// The output of --generate.
std::string proposal_text(const ReassignmentTargets& current, const ReassignmentTargets& proposed);

// What --execute prints before it starts.
std::string rollback_text(const ReassignmentTargets& current);

}  // namespace topickeeper

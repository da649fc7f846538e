#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// How far the moves in a reassignment file have got.
namespace topickeeper {

struct VerifiedMove {
  enum class Status {
    completed,
    in_progress,  // running, or queued in our own store entry
    not_active,   // neither at its target nor on its way there
  };

  std::string topic{};
  Move move{};  // from the current replicas to the file's
  Status status{};
};

// Every partition in `targets` must exist.
std::vector<VerifiedMove> verify_targets(const ReassignmentTargets& targets, const State& state);

// The throttle that we started these topics' moves with. Nothing if none of them has a move entry.
std::optional<int64_t> stored_throttle(const ReassignmentTargets& targets, const State& state);

// Whether the plan has any partition left to move.
bool moves_partitions(const Plan& plan);

}  // namespace topickeeper

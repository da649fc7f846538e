#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/store/recorded_moves.h"
#include "planner/pauses.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// What the `reassign` command has to know about recorded moves, and about those in a file.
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

bool has_recorded_moves(const ReassignmentTargets& targets, const State& state);

// The move entries of one topic, or of all. Fails if the store cannot be read, or if `topic` has no
// entry or a damaged one. `now` is in milliseconds since 1970.
Result<std::vector<RecordedMoves>> select_recorded_moves(const std::optional<std::string>& topic,
                                                         const State& state, int64_t now);

// Adds a refusal for each damaged entry, so that the command does not report a success for it.
void refuse_damaged_entries(std::span<const RecordedMoves> selected, Plan& plan);

// The same for each readable entry that the plan neither resumes nor refuses.
void refuse_unresumed_entries(std::span<const RecordedMoves> selected, const Pauses& pauses,
                              Plan& plan);

// Refuses each topic in which a recorded move is taking a partition elsewhere than `targets` says.
// Planning such a file would finish those moves first, which is the opposite of a rollback.
std::vector<Refusal> refuse_opposed_moves(const ReassignmentTargets& targets, const State& state);

// What a write to a move entry means to an operator.
struct MoveEntryEdit {
  std::string topic{};
  int64_t old_throttle = 0;
  int64_t new_throttle = 0;
  std::vector<Move> cancelled{};  // by this write
};

// Nothing unless the write changes the rate of recorded moves, or cancels some.
std::optional<MoveEntryEdit> as_move_entry_edit(const PutStoreEntry& put);

int count_cancelled_partitions(const Plan& plan);

}  // namespace topickeeper

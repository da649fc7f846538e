#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/state.h"
#include "reconciler/writes/write_queue.h"

namespace topickeeper {

// What a later run should do about a reassignment that has failed.
enum class AfterFailure { resume, discard };

// One topic's reassignment, and its progress.
struct ReassignmentJob {
  Reassign action;
  WriteQueue::Callback on_finish;

  bool entry_queued = false;  // the write of its MoveEntry was queued, or was not needed
  bool owns_entry = false;    // if not, the MoveEntry and the throttles may be another run's
  bool refreshed = false;
  bool throttled = false;  // at this run's rate
  std::vector<Move> waiting{};
  std::vector<Move> running{};
  std::set<int> submitted{};  // partitions whose move is known to have started
  std::set<int> finished{};   // partitions that were seen to have moved
  std::optional<std::string> stall_reason{};
  std::optional<Instant> stalled_since{};

  // No more moves start after a failure.
  std::optional<std::string> failure{};
  bool keep_entry = false;  // so that a later run resumes the moves
  bool halted = false;      // a write failed, so the writes that were queued after it are unsafe

  // Sets `waiting`, `running` and `stall_reason` from a fresh read.
  void refresh(const State& fresh);

  // Keeps the first reason. If any call asks to resume, the MoveEntry is kept.
  void mark_failed(std::string why, AfterFailure after);
  bool has_ended() const { return failure || (refreshed && waiting.empty() && running.empty()); }
  int partitions_left() const;

  // Tells the user what is still moving, what has not started, and how to resume.
  std::string describe_remaining() const;
};

}  // namespace topickeeper

#include "reconciler/reassignment/job.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/expectation.h"
#include "cluster/moves.h"

namespace topickeeper {

void ReassignmentJob::refresh(const State& fresh) {
  refreshed = true;
  const int left = count_of(waiting) + count_of(running);
  waiting.clear();
  running.clear();
  stall_reason.reset();
  if (action.moves.empty()) return;
  const TopicState* live = find_in(fresh.topics, action.topic);
  if (auto reason = identity_mismatch(live, action.identity)) {
    const bool unreadable = live && live->unreadable;
    return mark_failed(*reason, unreadable ? AfterFailure::resume : AfterFailure::discard);
  }
  for (const Move& move : action.moves) {
    const MoveStage stage = stage_of(move, *live);
    if (stage == MoveStage::moved) {
      // On a lagging broker, a move that only adds replicas has the same replica list while it
      // runs as when it is done. So the ISR is checked too.
      const Replicas& in_sync = fresh.health_of(action.topic, move.partition).in_sync;
      const auto is_in_sync = [&](BrokerId id) { return contains(in_sync, id); };
      if (!fresh.capabilities.reads_lag || std::ranges::all_of(move.added(), is_in_sync)) {
        finished.insert(move.partition);
      } else if (!finished.contains(move.partition)) {
        stall_reason =
            fmt::format("the new replicas of partition {} are not in sync", move.partition);
        running.push_back(move);
      }
    } else if (stage == MoveStage::waiting && !submitted.contains(move.partition)) {
      waiting.push_back(move);
    } else if (stage == MoveStage::running) {
      // Note it even if another run started it. If it stops short, someone has cancelled it, and
      // it must not be started again.
      submitted.insert(move.partition);
      running.push_back(move);
      if (auto reason = why_not_movable(action.topic, move, fresh)) stall_reason = *reason;
    } else {
      stall_reason = fmt::format(
          "partition {} is not on {} nor moving there: its move was cancelled or replaced",
          move.partition, to_string(move.to));
      // Where reads lag, the broker that answered may just not know of the move yet.
      if (fresh.capabilities.reads_lag) {
        running.push_back(move);
      } else {
        mark_failed(*stall_reason, AfterFailure::discard);
      }
    }
  }
  if (count_of(waiting) + count_of(running) < left) stalled_since.reset();
}

void ReassignmentJob::mark_failed(std::string why, AfterFailure after) {
  if (!failure) failure = std::move(why);
  keep_entry = keep_entry || after == AfterFailure::resume;
}

int ReassignmentJob::partitions_left() const {
  return refreshed ? count_of(waiting) + count_of(running) : count_of(action.moves);
}

std::string ReassignmentJob::describe_remaining() const {
  std::vector<std::string> parts;
  if (!running.empty()) {
    std::vector<std::string> moving;
    moving.reserve(running.size());
    for (const Move& move : running)
      moving.push_back(fmt::format("partition {} to {}", move.partition, to_string(move.to)));
    parts.push_back("still moving: " + join_some(moving, 10));
  }
  if (const int unstarted = partitions_left() - count_of(running); unstarted > 0) {
    parts.push_back(counted(unstarted, "partition") + " not started");
  }
  parts.emplace_back("run apply again to resume, which also restores the throttles");
  return join(parts, "; ");
}

}  // namespace topickeeper

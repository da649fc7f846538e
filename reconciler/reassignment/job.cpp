#include "reconciler/reassignment/job.h"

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
  obstacle.clear();
  if (action.moves.empty()) return;
  const TopicState* live = find_in(fresh.topics, action.topic);
  if (auto other = identity_mismatch(live, action.identity)) {
    return give_up(*other, live && live->unreadable);
  }
  for (const Move& move : action.moves) {
    const MoveStage stage = stage_of(move, *live);
    if (stage == MoveStage::moved) {
      // To a lagging broker, a move that only adds replicas looks the same before and after.
      const Replicas& in_sync = fresh.health_of(action.topic, move.partition).in_sync;
      const auto arrived = [&](BrokerId id) { return contains(in_sync, id); };
      if (!fresh.capabilities.reads_lag || std::ranges::all_of(move.added(), arrived)) {
        finished.insert(move.partition);
      } else if (!finished.contains(move.partition)) {
        obstacle = fmt::format("the new replicas of partition {} are not in sync", move.partition);
        running.push_back(move);
      }
    } else if (stage == MoveStage::waiting && !submitted.contains(move.partition)) {
      waiting.push_back(move);
    } else if (stage == MoveStage::running) {
      // Whoever began it: should it stop, it was cancelled and must not be started again.
      submitted.insert(move.partition);
      running.push_back(move);
      if (auto reason = why_not_movable(action.topic, move, fresh)) obstacle = *reason;
    } else {
      obstacle = fmt::format(
          "partition {} is not on {} nor moving there: its move was cancelled or replaced",
          move.partition, to_string(move.to));
      // Or the broker that answered has yet to hear of it.
      if (fresh.capabilities.reads_lag) {
        running.push_back(move);
      } else {
        give_up(obstacle, false);
      }
    }
  }
  if (count_of(waiting) + count_of(running) < left) stuck_since.reset();
}

void ReassignmentJob::give_up(std::string why, bool resumable) {
  if (!failure) failure = std::move(why);
  keep_record = keep_record || resumable;
}

int ReassignmentJob::partitions_left() const {
  return refreshed ? count_of(waiting) + count_of(running) : count_of(action.moves);
}

std::string ReassignmentJob::describe_rest() const {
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

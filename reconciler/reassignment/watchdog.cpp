#include "reconciler/reassignment/watchdog.h"

#include <algorithm>
#include <utility>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

// Kafka enforces a throttle over eleven seconds, so a healthy copy can stand still for that long.
constexpr Duration notice_delay = std::chrono::seconds(15);

}  // namespace

CopyProgress copy_progress(std::span<const ReassignmentJob> jobs) {
  CopyProgress progress{.bytes_left = 0};
  for (const ReassignmentJob& job : jobs) {
    if (!job.refreshed && job.action.bytes && progress.bytes_left) {
      progress.partitions_left += count_of(job.partitions);
      *progress.bytes_left += *job.action.bytes;
      continue;
    }
    for (const PartitionMove& partition : job.partitions) {
      if (!partition.is_unfinished()) continue;
      ++progress.partitions_left;
      const int copies = count_of(partition.move.added());
      if (copies > 0 && !partition.bytes) progress.bytes_left.reset();
      if (copies > 0 && progress.bytes_left)
        *progress.bytes_left += std::max<int64_t>(*partition.bytes * copies - partition.copied, 0);
    }
  }
  return progress;
}

Duration Watchdog::limit_of(const Hold& hold) const {
  return hold.may_take_long ? timeout_ * long_wait_factor : timeout_;
}

// The copies share their brokers' rates, so one may stand still while others grow. They are stalled
// only if none grows or finishes.
std::optional<Watchdog::Hold> Watchdog::watch_copies(std::span<const ReassignmentJob> jobs) {
  int64_t copied = 0;
  int unfinished = 0;
  std::vector<std::string> unmeasured;
  for (const ReassignmentJob& job : jobs) {
    for (const PartitionMove& partition : job.partitions) {
      unfinished += partition.is_unfinished();
      if (!partition.is_in_flight()) continue;
      copied += partition.copied;
      if (!partition.bytes) {
        unmeasured.push_back(fmt::format("{}-{} on {}", job.action.topic, partition.move.partition,
                                         to_string(partition.move.to)));
      }
    }
  }
  const bool grew = std::exchange(copied_, copied) != copied;
  if (std::exchange(unfinished_, unfinished) != unfinished || grew) return std::nullopt;
  if (unmeasured.empty()) return Hold{"nothing is being copied, as when the throttle is too low"};
  return Hold{.reason = fmt::format("waiting for the replicas of {} to be in sync; their sizes are "
                                    "unknown, so progress cannot be seen",
                                    join_some(unmeasured)),
              .may_take_long = true};
}

bool Watchdog::check(std::span<ReassignmentJob> jobs, const std::optional<Hold>& hold,
                     Instant now) {
  std::optional<Hold> copies = watch_copies(jobs);
  const bool any_in_flight = std::ranges::any_of(jobs, [](const ReassignmentJob& job) {
    return job.phase == JobPhase::moving && job.has_moves_in_flight();
  });
  // A move that cannot start may still get its turn, so it is stalled only once nothing else moves.
  const auto stall_of = [&](const ReassignmentJob& job) -> std::optional<Hold> {
    if (auto problem = job.problem_of(MovePhase::running)) return Hold{*problem};
    if (job.has_moves_in_flight()) return copies;
    if (!job.entry.cancelled.empty() && !job.cancelled_since)
      return Hold{"Kafka has not finished cancelling the move"};
    if (any_in_flight || job.count(MovePhase::waiting) == 0) return std::nullopt;
    if (auto problem = job.problem_of(MovePhase::waiting); problem && !hold) return Hold{*problem};
    return hold;
  };

  notice_.reset();
  bool stopped = false;
  for (ReassignmentJob& job : jobs) {
    if (job.phase != JobPhase::moving || job.writing) continue;
    const std::optional<Hold> stall = stall_of(job);
    // A short limit must not start from the beginning of a long wait.
    if (!stall || std::exchange(job.waits_long, stall->may_take_long) != stall->may_take_long)
      job.stalled_since.reset();
    if (!stall) continue;
    const std::string limit = exact_duration(limit_of(*stall).count());
    if (!job.stalled_since) job.stalled_since = now;
    if (now - *job.stalled_since >= limit_of(*stall)) {
      job.stop(fmt::format("stalled for {}: {}", limit, stall->reason));
      stopped = true;
    } else if (!notice_ && now - *job.stalled_since >= std::min(timeout_ / 2, notice_delay)) {
      notice_ = fmt::format("{}; will give up after {} without progress", stall->reason, limit);
    }
  }
  return stopped;
}

}  // namespace topickeeper

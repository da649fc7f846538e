#include "reconciler/reassignment/job.h"

#include <algorithm>
#include <map>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/expectation.h"
#include "cluster/moves.h"
#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

void fail_move(PartitionMove& partition, std::string why) {
  partition.phase = MovePhase::failed;
  partition.problem = std::move(why);
}

// As when the store topic is deleted during a move. A run that cancelled the move would have
// restored the throttles first.
bool has_lost_its_entries(const ReassignmentJob& job, const State& fresh) {
  const std::string& topic = job.action.topic;
  const auto is_throttled = [&](const PartitionMove& partition) {
    return partition.is_unfinished() && is_listed_as_throttled(topic, partition.move, fresh);
  };
  return !job.stored && !fresh.store_entries.contains(throttle_entry_key(topic_key(topic)).name) &&
         std::ranges::any_of(job.partitions, is_throttled);
}

// Takes over what other runs have done to the job's entry. Returns whether the job can go on.
bool follow_entry(ReassignmentJob& job, const State& fresh) {
  const auto stored = value_in(fresh.store_entries, job.key().name);
  if (std::exchange(job.stored, stored) == stored) return true;
  if (has_lost_its_entries(job, fresh)) {
    job.abort("its records were deleted meanwhile, so its throttles are still set");
    return false;
  }
  if (!stored) {
    job.entry.moves.clear();
    job.entry.cancelled.clear();
    return true;
  }
  auto entry = decode_move_entry(*stored);
  if (!entry || (!job.action.follow_up && entry->runner != job.entry.runner)) {
    job.stored.reset();  // so that the entry counts as that run's, with its rate
    job.abort("another run has taken the move over");
    return false;
  }
  job.entry = std::move(*entry);
  return true;
}

std::optional<std::string> why_not_cancelled(const std::string& topic,
                                             const std::vector<Move>& cancelled,
                                             const State& fresh) {
  const TopicState& live = fresh.topics.at(topic);
  for (const Move& move : cancelled) {
    const MoveStage stage = stage_of(move, live);
    if (stage == MoveStage::moved ||
        (stage == MoveStage::running && !fresh.capabilities.cancels_moves)) {
      return fmt::format("it was too late to cancel the move of partition {} to {}", move.partition,
                         to_string(move.to));
    }
    if (reorder_would_lose_records(topic, move, fresh)) {
      return fmt::format(
          "partition {} is back on its brokers, but stays in the order {}, as broker {} keeps "
          "fewer records than its leader",
          move.partition, to_string(live.assignment[move.partition]), move.from.front());
    }
  }
  return std::nullopt;
}

// Returns whether the topic is gone. One that cannot be read may be readable again before the job
// counts as stalled.
bool note_missing_topic(ReassignmentJob& job, const TopicState* live, const std::string& why) {
  const bool is_gone = !live || !live->unreadable;
  for (PartitionMove& partition : job.partitions) {
    if (!partition.is_unfinished()) continue;
    partition.problem = why;
    if (is_gone) partition.phase = MovePhase::failed;
  }
  if (is_gone) job.entry.cancelled.clear();
  return is_gone;
}

void read_sizes(PartitionMove& partition, const std::string& topic, const State& fresh) {
  const Move& move = partition.move;
  const auto bytes = fresh.bytes_of(topic, move.partition);
  if (!bytes) return;
  partition.bytes = bytes;
  partition.copied = 0;
  for (const BrokerId id : move.added())
    partition.copied += value_in(fresh.sizes.at(topic)[move.partition], id).value_or(0);
}

// `grace` is how long a move may be missing before it counts as cancelled or replaced.
void refresh_move(PartitionMove& partition, const std::string& topic, const State& fresh,
                  Instant now, Duration grace) {
  const Move& move = partition.move;
  const MoveStage stage = stage_of(move, fresh.topics.at(topic));
  const PartitionHealth& health = fresh.health_of(topic, move.partition);
  const Instant missing_since = std::exchange(partition.missing_since, {}).value_or(now);
  partition.problem.reset();
  if (health.leader != no_leader) partition.source = health.leader;

  if (stage == MoveStage::moved) {
    // To a lagging broker, a move that only adds replicas looks the same before and after.
    const auto in_sync = [&](BrokerId id) { return contains(health.in_sync, id); };
    const bool arrived =
        !fresh.capabilities.reads_lag || std::ranges::all_of(move.added(), in_sync);
    partition.phase = arrived ? MovePhase::moved : MovePhase::running;
    if (!arrived)
      partition.problem =
          fmt::format("the new replicas of partition {} are not in sync", move.partition);
  } else if (stage == MoveStage::running) {
    // From now on, if it stops running it was cancelled, and must not be started again.
    partition.phase = MovePhase::running;
    partition.problem = why_not_movable(topic, move, fresh);
  } else if (stage == MoveStage::waiting && partition.phase == MovePhase::waiting) {
    partition.problem = why_not_movable(topic, move, fresh);
    if (!partition.problem) partition.problem = why_below_min_isr(topic, move, fresh);
  } else {
    partition.problem = fmt::format(
        "partition {} is not on {} nor moving there: its move was cancelled or replaced",
        move.partition, to_string(move.to));
    partition.missing_since = missing_since;
    if (now - missing_since >= grace) partition.phase = MovePhase::failed;
  }
}

// "still moving: partition 0 to [1, 2]; 5 partitions not started".
std::string describe_rest(const ReassignmentJob& job) {
  std::vector<std::string> moving;
  for (const PartitionMove& partition : job.partitions) {
    if (partition.is_in_flight()) {
      moving.push_back(fmt::format("partition {} to {}", partition.move.partition,
                                   to_string(partition.move.to)));
    }
  }
  std::vector<std::string> parts;
  if (!moving.empty()) parts.push_back("still moving: " + join_some(moving, 10));
  if (const int waiting = job.count(MovePhase::waiting); waiting > 0)
    parts.push_back(counted(waiting, "partition") + " not started");
  parts.emplace_back("run apply again, or reassign --resume, to finish and restore the throttles");
  return join(parts, "; ");
}

PartitionOutcome outcome_of(const PartitionMove& partition) {
  using enum PartitionOutcome::Kind;
  const int number = partition.move.partition;
  if (partition.phase == MovePhase::moved) return {number, moved};
  if (partition.phase == MovePhase::failed) return {number, failed, partition.problem};
  return {number, partition.is_in_flight() ? moving : not_started, partition.problem};
}

}  // namespace

std::vector<Move> with_first_orders(std::vector<Move> cancelled) {
  std::map<int, Replicas> first_orders;
  for (Move& move : cancelled) {
    Replicas& first = first_orders[move.partition];
    if (!std::ranges::is_permutation(first, move.from)) first = move.from;
    move.from = first;
  }
  return cancelled;
}

ReassignmentJob::ReassignmentJob(Reassign planned, int64_t throttle, const std::string& runner_id)
    : action(std::move(planned)),
      entry{.identity = action.identity,
            .moves = action.moves,
            .throttle = action.throttle.value_or(throttle),
            .accepted_losses = action.accepted_losses,
            .owner = action.owner,
            .runner = runner_id,
            .allowed = action.allowed,
            .drained = action.drained,
            .cancelled = action.cancelled} {
  for (const auto* more : {&action.moved, &action.postponed})
    entry.moves.insert(entry.moves.end(), more->begin(), more->end());
  std::ranges::sort(entry.moves, {}, &Move::partition);
  partitions.reserve(action.moves.size());
  for (const Move& move : action.moves)
    partitions.push_back({.move = move, .source = move.from.empty() ? no_leader : move.from[0]});
  if (action.follow_up) phase = JobPhase::moving;
}

int ReassignmentJob::count(MovePhase wanted) const {
  return static_cast<int>(std::ranges::count(partitions, wanted, &PartitionMove::phase));
}

bool ReassignmentJob::has_moves_in_flight() const {
  return std::ranges::any_of(partitions, &PartitionMove::is_in_flight);
}

bool ReassignmentJob::has_unfinished_moves() const {
  return std::ranges::any_of(partitions, &PartitionMove::is_unfinished);
}

bool ReassignmentJob::is_urgent(const Move& move) const {
  return std::ranges::any_of(entry.drained, [&](BrokerId id) {
    return contains(move.from, id) && !contains(move.to, id);
  });
}

std::optional<std::string> ReassignmentJob::problem_of(MovePhase wanted) const {
  for (const PartitionMove& partition : partitions) {
    // A missing move has a time limit of its own.
    if (partition.phase == wanted && partition.problem && !partition.missing_since)
      return partition.problem;
  }
  return std::nullopt;
}

bool ReassignmentJob::refresh(const State& fresh, Instant now, Duration timeout) {
  const bool is_first = !std::exchange(refreshed, true);
  const auto stored_before = stored;
  const std::vector<Move> cancelled_before = with_first_orders(entry.cancelled);
  if (!follow_entry(*this, fresh)) return true;

  const TopicState* live = find_in(fresh.topics, action.topic);
  if (const auto other = identity_mismatch(live, action.identity))
    return note_missing_topic(*this, live, *other);

  if (action.follow_up && !failure && entry.cancelled.empty())
    failure = why_not_cancelled(action.topic, cancelled_before, fresh);

  std::set<int> recorded;
  for (const Move& move : entry.moves) recorded.insert(move.partition);
  bool changed = stored != stored_before;
  for (PartitionMove& partition : partitions) {
    if (!partition.is_unfinished()) continue;
    const MovePhase before = partition.phase;
    refresh_move(partition, action.topic, fresh, now,
                 fresh.capabilities.reads_lag ? timeout : Duration(0));
    read_sizes(partition, action.topic, fresh);
    if (is_first) partition.inherited = partition.is_in_flight();
    const bool goes_on = partition.phase == MovePhase::moved ||
                         (partition.is_in_flight() && !fresh.capabilities.cancels_moves);
    if (!recorded.contains(partition.move.partition) && !goes_on) {
      fail_move(partition,
                fmt::format("the move of partition {} was cancelled", partition.move.partition));
    }
    changed = changed || partition.phase != before;
  }
  if (changed) stalled_since.reset();

  const auto is_undone = [&](const Move& move) {
    return is_fully_cancelled(action.topic, move, fresh);
  };
  const bool undone = !entry.cancelled.empty() &&
                      std::ranges::all_of(with_first_orders(entry.cancelled), is_undone);
  if (!undone || stored != stored_before) cancelled_since.reset();
  if (undone && !cancelled_since) cancelled_since = now;
  return changed;
}

void ReassignmentJob::stop(std::string why) {
  if (!failure) failure = std::move(why);
  phase = phase == JobPhase::moving ? JobPhase::unthrottling : JobPhase::ended;
}

void ReassignmentJob::abort(std::string why) {
  if (!failure) failure = std::move(why);
  phase = JobPhase::ended;
}

bool ReassignmentJob::keeps_entry() const {
  const bool has_begun = count(MovePhase::moved) > 0 || !action.moved.empty();
  return has_moves_in_flight() || !action.postponed.empty() || !entry.cancelled.empty() ||
         (has_begun && has_unfinished_moves());
}

Outcome ReassignmentJob::outcome() const {
  Outcome result{Outcome::Kind::done};
  std::vector<std::string> problems;
  if (failure) problems.push_back(*failure);
  for (const PartitionMove& partition : partitions) {
    result.partitions.push_back(outcome_of(partition));
    if (partition.phase == MovePhase::failed && !contains(problems, *partition.problem))
      problems.push_back(*partition.problem);
  }
  if (problems.empty()) {
    if (!has_unfinished_moves()) return result;
    result.kind = Outcome::Kind::in_progress;
    result.detail = describe_rest(*this);
    return result;
  }
  result.kind = Outcome::Kind::failed;
  result.detail = join_some(problems);
  if (const int moved = count(MovePhase::moved); moved > 0)
    result.detail +=
        fmt::format("; {} of {} moved", moved, counted(count_of(partitions), "partition"));
  if (stored && !action.follow_up) {
    result.detail += "; " + describe_rest(*this);
  } else if (count(MovePhase::waiting) == count_of(partitions) && !partitions.empty()) {
    result.detail += "; nothing was moved";
  }
  return result;
}

}  // namespace topickeeper

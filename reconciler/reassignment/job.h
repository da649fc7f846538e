#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/state.h"
#include "cluster/store/entries.h"
#include "planner/plan.h"

namespace topickeeper {

// A job goes through these in order. Whatever a later run needs in order to resume is stored first
// and removed last, so the process may die between any two writes.
enum class JobPhase {
  recording,     // stores the move entry, which makes this runner the only one to start its moves
  moving,        // throttles and starts the moves, and waits for them
  unthrottling,  // restores the throttles that no move needs any more
  electing,      // elects the preferred leaders of the partitions that have moved
  unrecording,   // removes the move entry
  ended,
};

enum class MovePhase { waiting, starting, running, moved, failed };

// One partition's move, and how far it has got.
struct PartitionMove {
  Move move;
  MovePhase phase = MovePhase::waiting;
  BrokerId source = no_leader;     // the broker that new replicas copy from
  std::optional<int64_t> bytes{};  // of one replica
  int64_t copied = 0;              // by all of the new replicas together
  // Why it cannot start, makes no progress, or has failed.
  std::optional<std::string> problem{};
  std::optional<Instant> missing_since{};  // since when Kafka has not shown it where it should be
  bool inherited = false;                  // an earlier run started it
  // Kafka rejected a request that it was part of. Alone, it gets an answer of its own.
  bool starts_alone = false;

  bool is_in_flight() const { return phase == MovePhase::starting || phase == MovePhase::running; }
  bool is_unfinished() const { return phase == MovePhase::waiting || is_in_flight(); }
};

// A partition may be moved and cancelled again before its order is restored. Each of its cancelled
// moves then leads back to the order that it had at first.
std::vector<Move> with_first_orders(std::vector<Move> cancelled);

// One topic's reassignment.
struct ReassignmentJob {
  // `throttle` is the rate to use if the action has none of its own.
  ReassignmentJob(Reassign planned, int64_t throttle, const std::string& runner_id);

  Reassign action;
  JobPhase phase = JobPhase::recording;
  std::vector<PartitionMove> partitions{};

  // Other runs may change the rate or cancel moves, so once it is stored this follows the store.
  MoveEntry entry{};
  std::optional<std::string> stored{};
  // When the heartbeat was found to have lapsed, until that is in the entry as `claimed_at`.
  std::optional<int64_t> lapsed_at{};

  bool writing = false;     // some of its writes have not finished, so it must not be looked at
  bool refreshed = false;   // at least once
  bool is_current = false;  // by the latest read
  std::optional<Instant> cancelled_since{};  // since when no cancelled move has been seen to run
  std::optional<Instant> stalled_since{};
  bool waits_long = false;  // whether that stall has the long time limit
  std::optional<std::string> failure{};

  ResourceKey key() const { return move_entry_key(action.topic, action.slot); }
  int count(MovePhase wanted) const;
  bool has_moves_in_flight() const;
  bool has_unfinished_moves() const;

  // Whether it takes a replica off a broker that is being drained.
  bool is_urgent(const Move& move) const;

  // The first problem of a move in that phase.
  std::optional<std::string> problem_of(MovePhase wanted) const;

  // Brings a job that is `moving` up to date. `fresh` must hold its entry, and its topic with its
  // health. Where reads lag, a move may be missing from them for `timeout`. Returns whether any
  // move has changed its phase, or the job has.
  bool refresh(const State& fresh, Instant now, Duration timeout);

  // Starts no more moves, and goes on to clear up.
  void stop(std::string why);

  // Ends without clearing up, which is left to a later run.
  void abort(std::string why);

  // Whether a later run has something to resume. Moves of which none ever started are dropped.
  bool keeps_entry() const;

  Outcome outcome() const;
};

}  // namespace topickeeper

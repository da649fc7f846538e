#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "cluster/state.h"
#include "reconciler/writes/write_queue.h"

namespace topickeeper {

// One topic's reassignment, and how far it has got.
struct ReassignmentJob {
  Reassign action;
  WriteQueue::Callback report;

  bool recorded = false;
  bool owns_record = false;  // otherwise the record and throttles may be another run's
  bool refreshed = false;
  bool throttled = false;  // at this run's rate
  std::vector<Move> waiting{};
  std::vector<Move> running{};
  std::set<int> submitted{};  // partitions, in this run
  std::set<int> finished{};   // partitions that were seen to have moved
  std::string obstacle{};     // why it is not getting anywhere, if it is not
  std::optional<Instant> stuck_since{};

  // Once it has failed nothing more is started. With `keep_record` a later run will try again.
  std::optional<std::string> failure{};
  bool keep_record = false;
  bool halted = false;  // one of a series of writes failed, which leaves the rest unsafe

  // Sorts the moves into waiting and running by a fresh read, and finds any obstacle.
  void refresh(const State& fresh);

  void give_up(std::string why, bool resumable);
  bool is_over() const { return failure || (refreshed && waiting.empty() && running.empty()); }
  int partitions_left() const;

  // "partition 0, 3 still moving to broker 2; 5 not started".
  std::string describe_rest() const;
};

}  // namespace topickeeper

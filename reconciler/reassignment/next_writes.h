#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "cluster/store/recorded_moves.h"
#include "reconciler/reassignment/job.h"
#include "reconciler/reassignment/window.h"

namespace topickeeper {

// What this runner has done to one broker's rate.
struct BrokerThrottle {
  std::optional<int64_t> rate{};  // that it has set and not yet restored
  bool writing = false;
  bool unrestorable = false;  // it has tried, failed and said so
  // A job has come to rely on the rate since it was set. Another run that had not seen that job may
  // be about to raise or restore it, and only a new write stops that.
  bool must_rewrite = false;
};

// Everything besides the jobs that a decision rests on.
struct RunnerState {
  // Holds the move, heartbeat and throttle entries, the throttled and the involved brokers, and the
  // topics of the jobs that are current or are clearing up.
  State cluster{};
  Instant now{};
  std::vector<RecordedMoves> others{};  // the entries that no job of this runner has recorded
  std::map<BrokerId, BrokerThrottle> brokers{};
  std::set<BrokerId> shared{};  // brokers in another tool's move, which keep their rates
  // Throttles that another run has just begun to restore. Two attempts would undo each other.
  std::set<ResourceKey> being_restored{};
};

// Writes to make one after the other. Once all have succeeded, the job is in the phase `then`.
struct JobWrites {
  size_t job = 0;
  Result<std::vector<Write>> writes{};
  JobPhase then{};
};

struct BrokerWrites {
  BrokerId broker = 0;
  Result<std::vector<Write>> writes{};
  std::optional<int64_t> rate{};  // nothing if the writes restore the broker's own
};

struct NextWrites {
  std::vector<JobWrites> jobs{};
  std::vector<BrokerWrites> brokers{};
  // Jobs that could start moves, but are not current. If there are any, read them and ask again.
  std::vector<size_t> to_refresh{};
};

// Decides what to write next. It does no I/O, and leaves out whatever is being written already.
// With no `limits`, no move is started.
NextWrites next_writes(std::span<const ReassignmentJob> jobs, const RunnerState& state,
                       std::optional<MoveLimits> limits);

// Whether the jobs should leave ZooKeeper's one request to another runner, which drains a broker.
bool waits_for_drain(std::span<const ReassignmentJob> jobs, const RunnerState& state);

// The brokers whose rates the job depends on.
std::set<BrokerId> brokers_to_throttle(const ReassignmentJob& job);

}  // namespace topickeeper

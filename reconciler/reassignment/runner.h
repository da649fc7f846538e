#pragma once

#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/store/throttles.h"
#include "reconciler/reassignment/job.h"
#include "reconciler/reassignment/wave.h"
#include "reconciler/writes/write_queue.h"

namespace topickeeper {

struct ReassignmentOptions {
  Throttle throttle{};
  WaveLimits limits{};
  Duration timeout{};
  bool wait = true;  // if not, starts one wave and leaves the rest to the next run
};

// Runs reassignments in throttled waves. The process may die between any two writes, so whatever a
// later run needs to resume is stored in the cluster first, and removed last:
//
//   1. Store each topic's MoveEntry.
//   2. For each wave, save the current throttles in ThrottleEntries, set our own, start the moves,
//      and wait for them.
//   3. For each topic that has ended, restore the throttles, remove the ThrottleEntries, elect the
//      preferred leaders, and remove the MoveEntry.
class ReassignmentRunner {
 public:
  ReassignmentRunner(const Backend& backend, ReassignmentOptions options);

  // `on_finish` is called once, from `step` or `abandon`. It may add more jobs.
  void add(Reassign action, WriteQueue::Callback on_finish);

  // Returns whether there was progress.
  bool step(Instant now);

  // Ends every job. Kafka continues the moves that are running, and the outcomes list them.
  void abandon(const std::string& why);

  int partitions_left() const;

 private:
  using Jobs = std::vector<ReassignmentJob*>;

  // A write, and the jobs that cannot go on without it.
  struct PendingWrite {
    Write write;
    Jobs jobs;
  };
  // Writes that are made together. The next stage waits for all of them.
  using Stage = std::vector<PendingWrite>;

  // The writes that set or restore several throttles, in the order in which they must be made.
  struct ThrottleStages {
    Stage entries;
    Stage configs;
    Stage removals;

    // If `writes` is an error, the jobs fail.
    void add(Result<ThrottleWrites> writes, const Jobs& jobs);
    void append_to(std::deque<Stage>& stages) &&;
  };

  bool advance(Instant now);
  void begin_stage();
  Jobs current_jobs();
  Result<State> read(const Jobs& jobs, std::vector<ResourceKey> more = {});
  void detect_stalled_copies(const Jobs& jobs, State& fresh);
  void note_stalled(ReassignmentJob& job, Instant now) const;

  bool store_move_entries(const Jobs& jobs, const State& fresh);
  bool start_wave(const Jobs& jobs, const State& fresh, Instant now);
  bool throttle_resumed(const Jobs& jobs);
  void throttle(const Stage& starts);
  void restore_broker_rates(const std::vector<ResourceKey>& brokers, const Jobs& jobs,
                            const State& fresh, ThrottleStages& stages);
  void finalize(const Jobs& jobs, const State& fresh);
  Result<State> read_throttles_to_restore(const Jobs& jobs, std::vector<ResourceKey>& brokers);
  void end(const Jobs& jobs);

  Backend backend_;
  ReassignmentOptions options_;
  WriteQueue writes_;
  std::list<ReassignmentJob> jobs_;
  std::deque<Stage> stages_;
  std::optional<BrokerDefaults> defaults_;
  int64_t bytes_copied_ = -1;  // to the wave's new replicas, at the last check
  std::set<BrokerId> throttled_brokers_;
  bool wave_started_ = false;
  Jobs ending_;  // reported once `stages_` is empty
};

}  // namespace topickeeper

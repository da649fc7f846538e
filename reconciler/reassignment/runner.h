#pragma once

#include <deque>
#include <functional>
#include <list>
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

// Runs reassignments in throttled waves. Whatever a later run must know is recorded in the cluster
// before it is acted on and removed after, so the process may die between any two writes:
//
//   record the moves
//   each wave:  record the throttles found, set throttles, start the moves, wait
//   each topic: restore throttles, remove their records, elect leaders, remove the move's record
class ReassignmentRunner {
 public:
  ReassignmentRunner(const Backend& backend, ReassignmentOptions options);

  // `report` is called once, from `step` or `abandon`, and may add more.
  void add(Reassign action, WriteQueue::Callback report);

  // Returns whether anything got further.
  bool step(Instant now);

  // Ends every job, saying what is still moving. Kafka carries on with that.
  void abandon(const std::string& why);

  int partitions_left() const;

 private:
  using Jobs = std::vector<ReassignmentJob*>;

  // A write, and the jobs that cannot go on without it.
  struct PendingWrite {
    Write write;
    Jobs jobs;
  };
  using Stage = std::vector<PendingWrite>;  // made side by side; the next stage waits for all of it

  // The writes to many throttles, step by step.
  struct ThrottleStages {
    Stage records;
    Stage configs;
    Stage removals;

    // If the writes are not known, their jobs fail.
    void add(Result<ThrottleWrites> writes, const Jobs& jobs);
    void queue_in(std::deque<Stage>& stages) &&;
  };

  bool decide(Instant now);
  void begin_stage();
  Jobs jobs_in_view();
  Result<State> read(const Jobs& jobs, std::vector<ResourceKey> more = {});
  void watch_sizes(const Jobs& jobs, State& fresh);
  void note_stuck(ReassignmentJob& job, Instant now) const;

  bool record(const Jobs& jobs, const State& fresh);
  bool start_wave(const Jobs& jobs, const State& fresh, Instant now);
  bool throttle_inherited(const Jobs& jobs);
  void throttle(const Stage& starts);
  void restore_rates(const std::vector<ResourceKey>& brokers, const Jobs& jobs, const State& fresh,
                     ThrottleStages& stages);
  void finalize(const Jobs& jobs, const State& fresh);
  Result<State> read_throttles_to_restore(const Jobs& jobs, std::vector<ResourceKey>& brokers);
  void end(const Jobs& jobs);

  Backend backend_;
  ReassignmentOptions options_;
  WriteQueue writes_;
  std::list<ReassignmentJob> jobs_;
  std::deque<Stage> stages_;
  std::optional<BrokerDefaults> defaults_;
  int64_t bytes_arrived_ = -1;  // on the destinations of the wave, when last looked at
  std::set<BrokerId> throttled_brokers_;
  bool wave_started_ = false;
  Jobs ending_;  // reported once the stages are through
};

}  // namespace topickeeper

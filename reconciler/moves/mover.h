#pragma once

#include <deque>
#include <functional>
#include <list>
#include <vector>

#include "cluster/throttles.h"
#include "reconciler/moves/move_job.h"
#include "reconciler/moves/wave.h"
#include "reconciler/write_queue.h"

namespace topickeeper {

struct MoverOptions {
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
//   each topic: elect leaders, restore throttles, remove their records, remove the move's record
class Mover {
 public:
  Mover(Reader& reader, Writer& writer, MoverOptions options);

  // `report` is called once, from `step` or `abandon`, and may add more.
  void add(Reassign action, WriteQueue::Callback report);

  // Returns whether anything got further.
  bool step(Instant now);

  // Ends every job, saying what is still moving. Kafka carries on with that.
  void abandon(const std::string& why);

  int partitions_left() const;

 private:
  using Jobs = std::vector<MoveJob*>;

  // A write, and the jobs that cannot go on without it.
  struct Errand {
    Write write;
    Jobs jobs;
  };
  using Stage = std::vector<Errand>;  // made side by side; the next stage waits for all of it

  bool decide(Instant now);
  void begin_stage();
  Jobs jobs_in_view();
  Result<State> read(const Jobs& jobs, std::vector<ResourceKey> more = {});
  void note_stuck(MoveJob& job, Instant now) const;

  bool record(const Jobs& jobs, const State& fresh);
  bool start_wave(const Jobs& jobs, const State& fresh, Instant now);
  void throttle(const std::vector<Errand>& starts);
  void wind_up(const Jobs& jobs, const State& fresh);
  Result<State> read_throttles_to_restore(const Jobs& jobs, std::vector<ResourceKey>& brokers);
  static void file_throttle_writes(Result<ThrottleWrites> writes, const Jobs& jobs, Stage& configs,
                                   Stage& records);
  void end(const Jobs& jobs);

  Reader& reader_;
  MoverOptions options_;
  WriteQueue writes_;
  std::list<MoveJob> jobs_;
  std::deque<Stage> stages_;
  Jobs ending_;  // reported once the stages are through
};

}  // namespace topickeeper

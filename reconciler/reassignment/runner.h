#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "reconciler/reassignment/disk_monitor.h"
#include "reconciler/reassignment/heartbeat.h"
#include "reconciler/reassignment/isr_monitor.h"
#include "reconciler/reassignment/next_writes.h"
#include "reconciler/reassignment/watchdog.h"
#include "reconciler/writes/write_queue.h"

namespace topickeeper {

struct ReassignmentOptions {
  Throttle throttle{};
  MoveLimits limits{};
  std::map<BrokerId, int64_t> disk_limits{};  // as in Plan
  Duration timeout{};
  bool wait = true;  // if not, fills the window once and leaves the rest to the next run
  std::string runner_id{};
  std::function<int64_t()> wall_clock{};  // milliseconds since 1970
  std::function<void(std::string)> warn{};
};

// Carries out reassignments. In each round it reads the cluster, refreshes its jobs, and makes the
// writes that `next_writes` asks for. It never sleeps.
class ReassignmentRunner {
 public:
  ReassignmentRunner(const Backend& backend, ReassignmentOptions options);

  // `on_finish` is called once, from `step` or `abandon`. It may add more jobs.
  // Precondition: no unfinished job has the same topic.
  void add(Reassign action, WriteQueue::Callback on_finish);

  // Returns whether there was progress.
  bool step(Instant now);

  // Ends every job. Kafka continues the moves that are running, and the outcomes list them. The
  // heartbeat stays, so that only a runner with the same id can resume them before it lapses.
  void abandon(const std::string& why);

  // Lets any run of the same owner resume the moves at once.
  void release() { heartbeat_.release(); }

  CopyProgress progress() const { return copy_progress(jobs_); }

  // What it is waiting for or holding back, if anything.
  std::optional<std::string> notice() const;

 private:
  // Writes that are made one after the other, for one job or one broker.
  struct Sequence {
    std::deque<Write> writes;
    std::function<void(const Write&, const Outcome&)> on_end;  // the last write, or one that failed
    bool sent = false;
    Instant not_before{};  // for the next write

    bool starts_moves() const;
  };

  void start_over_after_lapse();
  bool run_round(Instant now);
  Result<bool> read_and_decide(Instant now);
  Result<bool> read(const std::set<ResourceKey>& resources, Instant now);
  void keep_state(State fresh);
  void watch_restores();
  std::set<ResourceKey> resources_to_poll() const;
  std::set<ResourceKey> resources_to_decide() const;
  void monitor_cluster(Instant now);
  std::optional<Watchdog::Hold> hold() const;
  bool fail_to_read(const Error& error, Instant now);

  void begin(JobWrites planned);
  void begin(BrokerWrites planned);
  void on_job_writes_ended(const std::string& topic, JobPhase from, JobPhase then,
                           const Write& last, const Outcome& outcome);
  void on_broker_failed(BrokerId id, std::optional<int64_t> rate, const std::string& why);
  bool may_retry(const ResourceKey& resource, const Outcome& outcome);
  void rely_on_rates(const ReassignmentJob& job);
  void send_due_writes();
  void drop_writes(const std::string& why);
  bool report_ended();

  Backend backend_;
  ReassignmentOptions options_;
  WriteQueue writes_;
  Heartbeat heartbeat_;
  IsrMonitor isr_monitor_;
  DiskMonitor disk_monitor_;
  Watchdog watchdog_;

  std::vector<ReassignmentJob> jobs_;
  ByName<WriteQueue::Callback> callbacks_;  // by topic
  std::list<Sequence> sequences_;
  RunnerState state_;
  std::optional<BrokerDefaults> defaults_;

  bool must_decide_ = false;  // something has changed since the last decision
  bool has_started_moves_ = false;
  bool starting_over_ = false;  // inside `start_over_after_lapse`
  Instant next_decision_{};
  Instant next_size_read_{};
  Instant next_cluster_check_{};
  std::optional<Instant> unreadable_since_;
  std::map<ResourceKey, Instant> conflicts_since_;
  ByName<Instant> restores_seen_;  // when each restore token was first read
  std::set<BrokerId> warned_of_;
};

}  // namespace topickeeper

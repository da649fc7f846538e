#pragma once

#include <list>
#include <memory>
#include <span>

#include "planner/planner.h"
#include "reconciler/daemon/cluster_cache.h"
#include "reconciler/daemon/holds.h"
#include "reconciler/daemon/observer.h"
#include "reconciler/executor/executor.h"
#include "reconciler/source/source.h"

namespace topickeeper {

struct DaemonPorts {
  Backend backend;
  RevisionSource& source;
  Observer& observer;
  Watcher* watcher = nullptr;    // without one, the cluster is polled
  Election* election = nullptr;  // without one, this is the only replica
};

struct DaemonOptions {
  PlanOptions plan{};  // each revision brings its own settings
  ExecutorOptions executor{};
  Duration interval = std::chrono::seconds(30);
  bool dry_run = false;
  Stopwatch stopwatch = Clock::now;
};

// Plan and execute in a loop. A standby plans too, so that it can report and take over at once.
// Executors outlive the pass that made them, so nothing slow holds up the next.
class Daemon {
 public:
  Daemon(DaemonPorts ports, DaemonOptions options);

  // Does what is due. Returns when to call it again, unless a port wakes the caller first.
  Instant step(Instant now, WallTime wall);

 private:
  // What the runs under way are doing, as it bears on one resource.
  struct Occupied {
    bool writing = false;     // to it
    bool unfinished = false;  // with it
    bool moving = false;      // any replicas
    WriteStage stage{};       // the earliest that the plan has work for
  };

  struct Run {
    std::unique_ptr<Executor> executor;
    Backoff backoff{};
    Instant next_step{};
  };

  uint64_t current_term() const;
  void follow_source();
  void follow_election();
  void withdraw(const std::string& why);

  Result<void> pass();
  bool follow_pauses(const State& state);
  void follow_store_topic(const State& state);
  Result<void> plan_against(const State& state);
  void announce(const State& state);
  void dispatch(const Plan& plan);
  // How many of one resource's actions may start now. Says why in the status, if not all.
  size_t admit(const ResourceChange& change, const Occupied& occupied);
  void start(Plan plan);
  void ended(const Action& action, const Outcome& outcome, const std::string& revision);
  void step_runs();
  void publish();

  DaemonPorts ports_;
  DaemonOptions options_;
  ClusterCache cache_;
  Restraint restraint_;
  std::shared_ptr<const Revision> revision_;
  std::vector<PauseEntry> pauses_;
  std::optional<TopicIdentity> store_topic_;
  std::string store_problem_;  // shown until the next revision
  bool announced_ = false;     // that it runs over the Admin API
  std::list<Run> runs_;
  uint64_t term_ = 0;

  Instant now_{};
  WallTime wall_{};
  Instant next_pass_ = Instant::max();
  std::string pass_problem_;
  bool saw_unlisted_topics_ = false;  // the last pass did, so the view cannot tell when they go
  DaemonStatus status_;
  bool status_changed_ = true;
};

}  // namespace topickeeper

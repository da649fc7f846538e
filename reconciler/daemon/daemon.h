#pragma once

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "planner/planner.h"
#include "reconciler/daemon/cluster_cache.h"
#include "reconciler/daemon/holds.h"
#include "reconciler/daemon/monitor.h"
#include "reconciler/daemon/observer.h"
#include "reconciler/daemon/owner_leases.h"
#include "reconciler/daemon/pass_outcome.h"
#include "reconciler/daemon/rebalancer.h"
#include "reconciler/daemon/webhook_relay.h"
#include "reconciler/executor/executor.h"
#include "reconciler/source/source.h"

namespace topickeeper {

struct DaemonPorts {
  Backend backend;
  RevisionSource& source;
  Observer& observer;
  Watcher* watcher = nullptr;         // without one, the cluster is polled
  Election* election = nullptr;       // without one, this is the only replica
  ClusterMonitor* monitor = nullptr;  // without one, the health is unknown
  // Reads the credentials again if their files have changed.
  std::function<Result<void>()> reload_credentials{};
};

struct DaemonOptions {
  PlanOptions plan{};  // each revision brings its own settings
  std::string cluster_name{};
  ExecutorOptions executor{};
  Duration interval = std::chrono::seconds(30);
  bool dry_run = false;
  Stopwatch stopwatch = Clock::now;
};

// Plans and executes in a loop. Between resyncs it plans only what has changed. A standby replica
// plans too, so that it can report drift and take over at once. An executor outlives the pass that
// started it, so slow work does not delay the next pass. Not thread-safe.
class Daemon {
 public:
  Daemon(DaemonPorts ports, DaemonOptions options);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;

  // Does what is due. Returns when to call it again, unless a port wakes the caller first.
  Instant step(Instant now, WallTime wall);

  // The next step passes it on, if another daemon has to act on it.
  void on_webhook() { webhooks_.received(); }

  // Lets another replica resume the moves at once. Call it last, while this one still leads.
  void shut_down();

 private:
  struct Run {
    std::unique_ptr<Executor> executor;
    Backoff backoff{};
    Instant next_step{};
  };

  // What the running executors are doing.
  struct InFlight {
    std::set<ResourceKey> writing{};
    std::set<ResourceKey> unfinished{};
    bool has_moves = false;
  };

  // The decision about one resource's change.
  struct Admission {
    Drift drift;                    // how the status shows it
    std::vector<Action> actions{};  // those that may start now
    bool drain_waits = false;       // for the moves of another executor
  };

  uint64_t current_term() const;
  void check_credentials();
  void relay_webhooks();
  void check_source();
  void reset_holds(const Revision& next);
  void check_election();
  void check_leases();
  // An empty owner stands for what no manifest asks for.
  bool acts_for(const std::string& owner) const;
  bool leads() const { return term_ != 0 && !acting_for_.empty(); }
  void withdraw(const std::string& why);

  std::optional<PassOutcome> pass_if_due();
  Scope scope_of_unplanned() const;
  PassOutcome pass(const Scope& scope);
  bool pauses_changed(const State& state);
  void schedule_pass_for_heartbeats(const State& state);
  void check_brokers(const State& state);
  void check_store_topic(const State& state);
  PassOutcome plan_and_dispatch(const State& state, const PlanOptions& options);
  void ensure_store_topic(const State& state);
  PassOutcome::Differences dispatch(const Plan& plan, const Scope& scope);
  InFlight in_flight() const;
  Admission admit(const ResourceChange& change, const InFlight& running, WriteStage current_stage);

  void rebalance_if_due();

  void start_run(Plan plan);
  ChangeCause cause_of(const Action& action) const;
  void on_action_ended(const Action& action, const Outcome& outcome, const Revision& revision,
                       const std::string& owner);
  // Returns the progress of the reassignments.
  Progress step_runs();

  // The only function that changes `status_`.
  void update_status(std::optional<PassOutcome> outcome, const Progress& moves);

  DaemonPorts ports_;
  DaemonOptions options_;
  ClusterCache cache_;
  std::shared_ptr<const Revision> revision_;
  std::optional<std::string> source_problem_;
  std::string rejected_commit_;
  std::shared_ptr<const Revision> planned_revision_;  // the one that `status_` describes
  ByName<int> topics_by_owner_;                       // that it declares
  uint64_t term_ = 0;                                 // 0 unless this replica leads
  OwnerLeases leases_;
  std::set<std::string> acting_for_;  // the owners that no other daemon acts for
  bool awaits_lease_ = false;         // it would act for more owners, but for another daemon
  WebhookRelay webhooks_;
  std::list<Run> runs_;
  std::set<ResourceKey> updating_;  // the store entries that those runs have queued

  RetryBackoff retries_;
  DeleteDelay delete_delay_;
  FlapDetector flaps_;
  // Resources that have not yet matched their new declaration. A change to any other is drift.
  std::set<ResourceKey> changed_in_git_;

  AutoRebalancer rebalancer_;
  std::set<ResourceKey> rebalanced_;  // topics that it is still moving, which is not drift

  // As of the last pass.
  std::vector<PauseEntry> pauses_;
  std::vector<BrokerId> brokers_;
  std::vector<BrokerId> live_brokers_;
  std::optional<TopicIdentity> store_topic_;
  bool saw_uncached_topics_ = false;  // if so, the cache cannot notice when they are deleted

  std::optional<std::string> store_topic_warning_;  // shown until the next revision
  bool store_topic_requested_ = false;

  std::optional<std::string> credentials_problem_;
  Instant next_credentials_check_{};

  Instant now_{};
  Instant step_began_{};  // by the stopwatch
  WallTime wall_{};
  Instant next_pass_ = Instant::max();  // of everything
  ClusterCache::Changes unplanned_;     // since the last pass
  bool last_pass_was_partial_ = false;
  DaemonStatus status_;
  bool status_published_ = false;
};

}  // namespace topickeeper

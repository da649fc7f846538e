#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cluster/store/entries.h"
#include "planner/health/brokers.h"
#include "planner/health/finding.h"
#include "planner/plan.h"
#include "report/progress.h"

// What the daemon tells operators.
namespace topickeeper {

using WallTime = std::chrono::system_clock::time_point;

enum class ChangeCause { git, drift, rebalance };

// An action that has ended. It is one line of the audit log.
struct AppliedChange {
  WallTime at{};
  Action action{};
  Outcome outcome{};
  std::string revision{};
  ChangeCause cause = ChangeCause::git;
  std::string owner{};
  std::string author{};  // of the revision, if that is a commit
};

// A resource that differs from its manifest, and why it has not been corrected yet.
struct Drift {
  enum class State {
    applying,
    failing,
    conflict,  // a concurrent writer keeps changing it back
    paused,
    delete_pending,
    waiting,  // for leadership, for an earlier stage, or because of --dry-run
  };

  ResourceKey resource{};
  State state = State::waiting;
  std::string detail{};
  std::optional<WallTime> until{};
  std::string owner{};  // empty unless the settings have `owners`
};

// One check of the cluster's health, as by `check` and `brokers`.
struct HealthReport {
  WallTime at{};
  std::optional<std::string> error{};  // if set, the health is unknown
  std::vector<Finding> findings{};
  std::vector<BrokerSummary> brokers{};
  double max_disk_use = 0;
};

// From the best to the worst, after the first.
enum class SyncState { starting, in_sync, out_of_sync, error };

// One of `owners` that the daemon was asked to act for.
struct OwnerStatus {
  std::string name{};
  SyncState sync = SyncState::starting;
  bool is_leased = false;  // to this replica, which therefore acts for it
  std::string revision{};  // the last in which its manifests had no errors; empty if there is none
  std::string applied_revision{};
  std::optional<std::string> problem{};  // in its newest manifests
  int declared_topics = 0;
  // These count resources.
  int drifted = 0;
  int refused = 0;
  int unmanaged = 0;
};

struct DaemonStatus {
  using Sync = SyncState;

  Sync sync = Sync::starting;
  bool ready = false;  // it has had a valid revision and has read the cluster, even as a standby
  bool leader = false;
  bool dry_run = false;
  std::string cluster_id{};
  std::string cluster_name{};
  std::string owner{};
  std::string revision{};
  std::string revision_title{};
  std::string applied_revision{};   // the last that the cluster was seen to match
  std::string rejected_revision{};  // the commit that `source_problem` is about, if any
  std::optional<std::string> source_problem{};
  std::optional<std::string> cluster_problem{};
  std::optional<std::string> election_problem{};
  std::optional<WallTime> last_success{};  // of a pass with no error and no failing action
  int declared_topics = 0;
  std::vector<Drift> drift{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  std::vector<OwnerStatus> owners{};
  std::vector<Unmanaged> unmanaged{};
  std::vector<PauseEntry> pauses{};
  Progress moves{};                              // its counts of actions are not used
  std::vector<BrokerLoad> brokers{};             // the current load, and the load after the plan
  std::shared_ptr<const HealthReport> health{};  // null before the first check
  std::optional<std::string> rebalance_note{};   // only with rebalance.auto
};

}  // namespace topickeeper

#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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
};

// One check of the cluster's health, as by `check` and `brokers`.
struct HealthReport {
  WallTime at{};
  std::optional<std::string> error{};  // if set, the health is unknown
  std::vector<Finding> findings{};
  std::vector<BrokerSummary> brokers{};
  double max_disk_use = 0;
};

struct DaemonStatus {
  enum class Sync { starting, in_sync, out_of_sync, error };

  Sync sync = Sync::starting;
  bool ready = false;  // it has had a valid revision and has read the cluster, even as a standby
  bool leader = false;
  bool dry_run = false;
  std::string cluster_id{};
  std::string cluster_name{};
  std::string owner{};
  std::string revision{};
  std::string revision_title{};
  std::optional<std::string> source_problem{};
  std::optional<std::string> cluster_problem{};
  std::optional<std::string> election_problem{};
  std::optional<WallTime> last_success{};  // of a pass with no error and no failing action
  int declared_topics = 0;
  std::vector<Drift> drift{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  Progress moves{};                              // its counts of actions are not used
  std::vector<BrokerLoad> brokers{};             // the current load, and the load after the plan
  std::shared_ptr<const HealthReport> health{};  // null before the first check
  std::optional<std::string> rebalance_note{};   // only with rebalance.auto
};

}  // namespace topickeeper

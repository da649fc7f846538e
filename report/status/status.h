#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "planner/plan.h"
#include "report/progress.h"

// What the daemon tells operators.
namespace topickeeper {

using WallTime = std::chrono::system_clock::time_point;

// One action that the daemon has ended: a line of the audit log.
struct AppliedChange {
  WallTime at{};
  Action action{};
  Outcome outcome{};
  std::string revision{};
  bool from_drift = false;  // otherwise the manifests changed
};

// A resource that differs from its manifest, and why it has not been put right.
struct Drift {
  enum class State { applying, failing, conflict, paused, delete_pending, waiting };

  ResourceKey resource{};
  State state = State::waiting;  // for the leader, for another move, or because of --dry-run
  std::string detail{};
  std::optional<WallTime> until{};
};

struct DaemonStatus {
  enum class Sync { starting, in_sync, out_of_sync, error };

  Sync sync = Sync::starting;
  bool ready = false;  // it has had a good revision and has read the cluster; true of a standby too
  bool leader = false;
  bool dry_run = false;
  std::string cluster_id{};
  std::string owner{};
  std::string revision{};
  std::string revision_title{};
  std::string source_problem{};
  std::string cluster_problem{};
  std::string election_problem{};
  std::optional<WallTime> last_success{};  // of a pass with no error and no failing action
  int declared_topics = 0;
  std::vector<Drift> drift{};
  std::vector<Refusal> refusals{};
  std::vector<Warning> warnings{};
  Progress moves{};                   // only its partition counts are used
  std::vector<BrokerLoad> brokers{};  // `before` is today; `after`, once the plan is carried out
};

}  // namespace topickeeper

#pragma once

#include <set>
#include <string>
#include <vector>

#include "cli/connection.h"
#include "cli/output.h"
#include "cli/workspace.h"
#include "planner/planner.h"
#include "planner/review/saved_plan.h"

namespace topickeeper {

// The flags of every command that reads a cluster and prints a result.
struct ClusterFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  OutputFlags output;

  void declare(Flags& flags);
};

// The flags that shape a plan.
struct PlanOptionFlags {
  std::vector<std::string> allow;
  std::vector<std::string> only;
  std::vector<std::string> drain;
  std::vector<std::string> replace;
  bool rebalance = false;
  std::optional<bool> prune;  // false overrides the settings
  std::string owner;
  std::string throttle;

  void declare(Flags& flags);
  Result<PlanOptions> over(Settings settings) const;
};

Result<void> check_pruning(const PlanOptionFlags& flags, const PlanOptions& options,
                           const Workspace& workspace);

// The flags that `plan` and `apply` share.
struct PlanningFlags {
  ClusterFlags cluster;
  PlanOptionFlags options;

  void declare(Flags& flags);
};

// A cluster that has been read, and the plan for it once there is one.
struct Session {
  Format format{};
  PlanOptions options{};
  Connection connection{};
  State state{};
  Plan plan{};

  // Reads what else the planner needs, and plans. Writes nothing.
  Result<void> make(const Desired& desired);

  // Fails if the cluster, as in `state`, is no longer the one that `reviewed` was planned for.
  Result<void> check_still_current(const SavedPlan& reviewed);
};

// What was read from disk, as far as the run got.
struct ManifestRun {
  Workspace workspace{};
  Desired desired{};
};

Result<Session> plan_from_manifests(const PlanningFlags& flags, ManifestRun& run);

Result<Session> read_cluster_for(const ConnectionFlags& flags, Format format, PlanOptions options,
                                 const std::optional<ListingRequest>& listing = {});

// Adds the rules that --allow names.
Result<void> apply_allow_flag(const std::vector<std::string>& names, Settings& settings);

// For Kafka's commands, which declare what they want with flags: no plan yet.
Result<Session> read_for_command(const ClusterFlags& flags,
                                 const std::optional<ListingRequest>& listing = {});

Result<std::set<BrokerId>> parse_broker_ids(std::string_view flag, std::string_view list);
Result<void> apply_throttle_flag(const std::string& value, Settings& settings);

}  // namespace topickeeper

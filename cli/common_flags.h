#pragma once

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "cli/context.h"
#include "cli/flag.h"
#include "cli/load_flags.h"
#include "planner/options.h"
#include "reconciler/executor/executor.h"
#include "report/view.h"
#include "spec/workspace.h"

// The groups of flags that several commands take, and what each group turns into.
namespace topickeeper {

// Which settings and manifests to read.
struct WorkspaceFlags : WorkspaceRequest {
  void declare_settings(Flags& flags);
  void declare_paths(Flags& flags);  // also declares the selector
  void declare_selector(Flags& flags);

  // For a command that reads no manifests. Prints the problems in the settings file.
  Result<Settings> read_settings(const Printer& printer) const;
};

// How to reach a cluster.
struct ConnectionFlags {
  std::string zookeeper;
  std::string zookeeper_auth_file;
  std::string zookeeper_tls_config_file;
  std::string zookeeper_jaas_file;
  std::string bootstrap_server;
  std::string command_config;
  std::string snapshot;
  std::string timeout = "30s";

  void declare(Flags& flags);
  void declare_snapshot(Flags& flags);

  // The settings supply whatever the flags leave out.
  Result<ClusterConnection> open(const Context& context, const Settings& settings,
                                 std::optional<Duration> straggler_timeout = {}) const;
};

struct OutputFlags {
  bool needs_listings = false;  // offers only the formats that have them
  std::string name{output_formats().front().name};

  void declare(Flags& flags);
  bool is_default() const { return name == output_formats().front().name; }
  Result<std::shared_ptr<View>> open(Context& context) const;
};

// The flags of every command that reads a cluster and prints a result.
struct ClusterFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  OutputFlags output;

  void declare(Flags& flags);
};

struct PlanOptionFlags {
  std::vector<std::string> allow;
  std::vector<std::string> only;
  std::vector<std::string> drain;
  std::vector<std::string> replace;
  std::vector<std::string> demote;
  bool rebalance = false;
  std::string rebalance_by;
  std::string tolerance;
  std::string max_bytes;
  LoadFlags load;
  std::optional<bool> prune;  // false overrides the settings
  std::vector<std::string> owners;
  bool all_owners = false;  // only the daemon has it
  std::string throttle;

  void declare(Flags& flags);
  // Without those that make sense only for a single run.
  void declare_for_daemon(Flags& flags);
  bool asks_for_moves() const;
  // The flags mean nothing unless the settings have `owners`.
  bool needs_owners() const { return all_owners || owners.size() > 1; }
  // What --owner selects among `owners`. There, a value may be a list with commas.
  std::set<std::string> owner_names() const;
  // Makes the workspace select those.
  Result<void> select_owners(Workspace& workspace) const;
  // The flags take precedence over `settings`.
  Result<PlanOptions> with_settings(Settings settings) const;
  // The same for the workspace's settings. Also fails if pruning could delete the wrong topics.
  Result<PlanOptions> for_workspace(const Workspace& workspace) const;
};

struct ExecutionFlags {
  bool no_wait = false;
  std::string max_moves;
  std::string max_moves_per_broker;
  std::string rollback_file;  // only `apply` declares it
  std::string secrets_dir;

  void declare(Flags& flags);
  void declare_no_wait(Flags& flags);
  void declare_secrets_dir(Flags& flags);
  Result<ExecutorOptions> options(Duration timeout) const;
};

Flag allow_flag(std::vector<std::string>& rules);
Flag owner_flag(std::vector<std::string>& owners);
Result<void> apply_allow_flag(const std::vector<std::string>& names, Settings& settings);
// Unlike the settings' throttle, this one also applies to the moves that the run resumes.
Result<void> apply_throttle_flag(const std::string& value, PlanOptions& options);
Result<std::set<BrokerId>> parse_broker_ids(std::string_view flag, std::string_view list);

// A number without a unit is an error, because it could mean seconds or milliseconds.
Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value);

}  // namespace topickeeper

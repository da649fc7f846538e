#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <future>
#include <memory>
#include <mutex>

#include "base/text.h"
#include "cli/execution.h"
#include "cli/terminal.h"
#include "integrations/kubernetes/lease.h"
#include "reconciler/daemon/daemon.h"
#include "reconciler/server/server.h"

namespace topickeeper {
namespace {

struct RunFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  PlanOptionFlags options;
  ExecutionFlags execution;
  SourceOptions source;
  ServerOptions serve;
  std::string interval = "30s";
  std::string log_format = "text";
  std::string webhook_secret_file;
  std::string lease;
  std::string service_account_dir;
  bool dry_run = false;
};

// Lets other threads cut the loop's rest short.
class Alarm {
 public:
  void ring() {
    const std::lock_guard lock(mutex_);
    rung_ = true;
    changed_.notify_all();
  }

  void wait_until(Instant time) {
    std::unique_lock lock(mutex_);
    changed_.wait_until(lock, time, [&] { return rung_; });
    rung_ = false;
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool rung_ = false;
};

void loop_until_interrupted(Daemon& daemon, Alarm& alarm) {
  using namespace std::chrono_literals;
  auto loop = std::async(std::launch::async, [&] {
    while (!interrupted())
      alarm.wait_until(daemon.step(Clock::now(), std::chrono::system_clock::now()));
  });
  while (!interrupted() && loop.wait_for(100ms) != std::future_status::ready) {
  }
  alarm.ring();
  // Stuck on a cluster that does not answer. Dying is safe, and the election runs out by itself.
  if (loop.wait_for(3s) != std::future_status::ready) std::quick_exit(static_cast<int>(Exit::ok));
  loop.get();
}

// The daemon's own settings are never looked for among the manifests, which others may write.
Result<Workspace> daemon_workspace(const RunFlags& flags) {
  WorkspaceFlags own = flags.workspace;
  own.paths.clear();
  Workspace workspace = open_workspace(own);
  workspace.request.paths = flags.workspace.paths;
  return report_diagnostics(workspace.diagnostics, Format::text).map([&] { return workspace; });
}

Result<DaemonOptions> daemon_options(const RunFlags& flags, const Workspace& workspace) {
  const auto interval = parse_duration_flag("--interval", flags.interval);
  if (!interval) return fail(interval.error());
  auto plan = flags.options.over(workspace.settings);
  if (!plan) return fail(plan.error());
  if (auto usable = check_pruning(flags.options, *plan, workspace); !usable)
    return fail(usable.error());
  return DaemonOptions{.plan = std::move(*plan), .interval = *interval, .dry_run = flags.dry_run};
}

void apply_run_flags(const RunFlags& flags, Settings& settings) {
  // The flags were checked at start, and no setting can make them invalid.
  if (auto plan = flags.options.over(settings)) settings = std::move(plan->settings);
  // The connection does not need these. A repository that agrees with them draws no warning.
  const ConnectionFlags& given = flags.connection;
  if (!given.zookeeper.empty() || !given.bootstrap_server.empty()) {
    settings.zookeeper = given.zookeeper;
    settings.bootstrap_server = given.bootstrap_server;
  }
  if (!given.zookeeper_auth_file.empty()) settings.zookeeper_auth_file = given.zookeeper_auth_file;
  if (!given.command_config.empty()) settings.command_config = given.command_config;
}

Result<SourceOptions> source_options(const RunFlags& flags, const Workspace& workspace,
                                     const DaemonOptions& options) {
  SourceOptions source = flags.source;
  source.paths = flags.workspace.paths;
  const bool from_git = !source.git_url.empty();
  if (from_git && !source.paths.empty())
    return fail("give --git or paths, not both; --path picks a folder in the repository");
  if (!from_git && !(source.branch.empty() && source.path.empty()))
    return fail("--branch and --path go with --git");
  source.settings = workspace.request.settings;
  source.cluster = workspace.request.cluster;
  source.selectors = workspace.request.selectors;
  source.apply_flags = [&flags](Settings& settings) { apply_run_flags(flags, settings); };
  source.interval = options.interval;
  source.timeout = options.executor.timeout;
  return source;
}

Result<ServerOptions> serve_options(const RunFlags& flags) {
  if (flags.log_format != "text" && flags.log_format != "json")
    return fail("--log-format must be text or json");
  ServerOptions serve = flags.serve;
  serve.json_logs = flags.log_format == "json";
  serve.version = TOPICKEEPER_VERSION;
  return read_secret(flags.webhook_secret_file, "TOPICKEEPER_WEBHOOK_SECRET")
      .map([&](std::string secret) {
        serve.webhook_secret = std::move(secret);
        return serve;
      });
}

Result<Exit> run_daemon(const RunFlags& flags) {
  const auto workspace = daemon_workspace(flags);
  if (!workspace) return fail(workspace.error());
  auto options = daemon_options(flags, *workspace);
  if (!options) return fail(options.error());
  auto connection = open_connection(flags.connection, options->plan.settings);
  if (!connection) return fail(connection.error());
  const auto executor = flags.execution.options(connection->timeout);
  if (!executor) return fail(executor.error());
  options->executor = *executor;
  auto serve = serve_options(flags);
  if (!serve) return fail(serve.error());

  catch_interrupts();
  Alarm alarm;
  const WakeCallback wake = [&] { alarm.ring(); };
  const auto source = source_options(flags, *workspace, *options).and_then([&](SourceOptions from) {
    return follow_source(std::move(from), wake);
  });
  if (!source) return fail(source.error());
  serve->on_push = [&] { (*source)->check_soon(); };
  const auto observer = start_server(std::move(*serve));
  if (!observer) return fail(observer.error());
  const std::unique_ptr<Watcher> watcher = connection->watch ? connection->watch(wake) : nullptr;

  // A dry run must not lead, or it would keep a real daemon from acting.
  std::shared_ptr<Election> election;
  if (!flags.dry_run && !flags.lease.empty()) {
    auto lease = elect_by_lease(flags.lease, flags.service_account_dir, wake);
    if (!lease) return fail(lease.error());
    election = std::move(*lease);
  } else if (!flags.dry_run && connection->elect) {
    election = connection->elect(options->plan.settings.owner, wake);
  } else if (!flags.dry_run) {
    (*observer)->note(
        "there is no election without --lease or --zookeeper, so run only one replica");
  }

  Daemon daemon({connection->backend, **source, **observer, watcher.get(), election.get()},
                std::move(*options));
  loop_until_interrupted(daemon, alarm);
  (*observer)->note("stopping");
  return Exit::ok;
}

}  // namespace

Command run_command() {
  const auto given = std::make_shared<RunFlags>();
  Flags flags = {
      {"--git", "URL", "The repository to follow", &given->source.git_url, true},
      {"--branch", "NAME", "Its branch or tag (default: the remote's)", &given->source.branch,
       true},
      {"--path", "FOLDER", "The folder in it that holds the manifests", &given->source.path, true},
      {"--interval", "DURATION", "Between git polls, and between full resyncs (default: 30s)",
       &given->interval, true},
      {"--dry-run", "", "Only report", &given->dry_run, true},
      {"--listen", "HOST:PORT", "For the status page and metrics (default: 127.0.0.1:8080)",
       &given->serve.listen, true},
      with_choices({"--log-format", "FORMAT", "text (default) or json", &given->log_format, true},
                   {"text", "json"}),
      {"--webhook-secret-file", "FILE", "Turns on /webhook", &given->webhook_secret_file, true},
      {"--lease", "[NAMESPACE/]NAME", "Elect a leader through this Kubernetes Lease", &given->lease,
       true},
      {"--service-account-dir", "DIR", "The token and CA for --lease (default: the pod's)",
       &given->service_account_dir, true},
  };
  given->workspace.declare_paths(flags);
  given->workspace.declare_settings(flags);
  given->connection.declare(flags);
  given->options.declare(flags);
  given->execution.declare(flags);
  // These are for one run at a terminal. A standing rebalance would move data whenever a topic came
  // or went.
  std::erase_if(flags, [](const Flag& flag) {
    return flag.name == "--no-wait" || flag.name == "--rebalance";
  });
  return {"run", "Keep the cluster equal to git or a folder, as a daemon", flags,
          [given] { return run_daemon(*given); }};
}

}  // namespace topickeeper

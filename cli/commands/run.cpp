#include <filesystem>
#include <memory>

#include "base/lookup.h"
#include "base/os/files.h"
#include "cli/session.h"
#include "integrations/kubernetes/lease.h"
#include "reconciler/daemon/daemon.h"
#include "reconciler/daemon/loop.h"
#include "reconciler/server/server.h"
#include "spec/load_file.h"

namespace topickeeper {
namespace {

struct RunFlags {
  WorkspaceFlags workspace;
  ConnectionFlags connection;
  PlanOptionFlags options;
  ExecutionFlags execution;
  SourceOptions source;
  ServerOptions server;
  std::string interval = "30s";
  std::string log_format = "text";
  std::string webhook_secret_file;
  std::string lease;
  std::string service_account_dir;
  bool dry_run = false;
  bool commit_status = false;
};

// The daemon never looks for its own settings among the manifests, because others may write those.
Result<Workspace> daemon_workspace(Context& context, const RunFlags& flags) {
  WorkspaceFlags own = flags.workspace;
  own.paths.clear();
  Workspace workspace = open_workspace(own);
  workspace.request.paths = flags.workspace.paths;
  const auto view = make_text_view({context.printer});
  return report_diagnostics(*view, workspace.diagnostics).map([&] { return workspace; });
}

Result<DaemonOptions> daemon_options(const RunFlags& flags, const Workspace& workspace) {
  if (flags.options.all_owners && !flags.options.owners.empty())
    return fail("give --owner or --all-owners, not both");
  const auto interval = parse_duration_flag("--interval", flags.interval);
  if (!interval) return fail(interval.error());
  const Settings& settings = workspace.settings;
  if (!settings.owners.empty() && flags.options.owners.empty() && !flags.options.all_owners)
    return fail(needs_owner_flag());
  auto plan = flags.options.for_workspace(workspace);
  if (!plan) return fail(plan.error());
  plan->reports_health = false;  // the monitor does that, without slowing each pass
  return DaemonOptions{.plan = std::move(*plan),
                       .cluster_name = flags.workspace.cluster,
                       .interval = *interval,
                       .dry_run = flags.dry_run};
}

Result<LoadFigures> read_load_file_again(const std::string& path) {
  Diagnostics diagnostics;
  LoadFigures figures = read_load_file(path, diagnostics);
  const Diagnostic* error = find_by(diagnostics, Severity::error, &Diagnostic::severity);
  if (!error) return figures;
  return fail("{}: {}", error->where.file ? to_string(error->where) : path, error->message);
}

// The monitor has a connection of its own, because it has a thread of its own.
Result<std::unique_ptr<ClusterMonitor>> open_monitor(const Context& context, const RunFlags& flags,
                                                     const DaemonOptions& options) {
  auto sources = flags.options.load.read(context.printer);
  if (!sources) return fail(sources.error());
  const auto connection = flags.connection.open(context, options.plan.settings);
  if (!connection) return fail(connection.error());
  MonitorOptions monitor{.settings = options.plan.settings,
                         .interval = options.interval,
                         .sample = sources->sample,
                         .from_file = std::move(sources->from_file)};
  if (const std::string& path = flags.options.load.file; !path.empty())
    monitor.read_file = [path] { return read_load_file_again(path); };
  return std::make_unique<ClusterMonitor>(connection->backend, std::move(monitor));
}

void apply_run_flags(const RunFlags& flags, Settings& settings) {
  // The flags were checked at start, and no setting can make them invalid.
  if (auto plan = flags.options.with_settings(settings)) settings = std::move(plan->settings);
  // The daemon's own `owner` is the operator's choice, just as --owner is.
  if (flags.options.all_owners) {
    settings.selected_owners.reset();
  } else if (!settings.selected_owners && !settings.owner.empty()) {
    settings.selected_owners = {settings.owner};
  }
  // These are set only so that a repository whose settings agree with the flags gets no warning.
  const ConnectionFlags& given = flags.connection;
  if (!given.zookeeper.empty() || !given.bootstrap_server.empty()) {
    settings.zookeeper = given.zookeeper;
    settings.bootstrap_server = given.bootstrap_server;
  }
  if (!given.zookeeper_auth_file.empty()) settings.zookeeper_auth_file = given.zookeeper_auth_file;
  if (!given.zookeeper_tls_config_file.empty())
    settings.zookeeper_tls_config_file = given.zookeeper_tls_config_file;
  if (!given.zookeeper_jaas_file.empty()) settings.zookeeper_jaas_file = given.zookeeper_jaas_file;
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
  source.needs_owners = flags.options.needs_owners();
  source.all_owners = flags.options.all_owners;
  source.apply_flags = [&flags](Settings& settings) { apply_run_flags(flags, settings); };
  source.interval = options.interval;
  source.timeout = options.executor.timeout;
  return source;
}

// The same for all the replicas of one daemon. Empty for a daemon without an owner.
std::string owners_label(const RunFlags& flags, const Settings& settings) {
  if (!flags.options.needs_owners()) return settings.owner;
  const std::set<std::string> names = flags.options.owner_names();
  return flags.options.all_owners ? "*" : join(std::vector(names.begin(), names.end()), ",");
}

Result<void> add_feedback(const RunFlags& flags, const Settings& settings,
                          const Environment& environment, ServerOptions& server) {
  if (!server.notify_url_file.empty()) {
    const auto url = read_secret_file(server.notify_url_file);
    if (!url) return fail(url.error());
    if (!url->starts_with("https://") && !url->starts_with("http://"))
      return fail("{} must hold an http or https URL", server.notify_url_file);
  }
  if (!flags.commit_status) return {};
  if (flags.source.git_url.empty()) return fail("--commit-status goes with --git");
  // Daemons for different clusters or owners must not overwrite each other's status.
  std::string name = "topickeeper";
  for (const std::string& part : {flags.workspace.cluster, owners_label(flags, settings)}) {
    if (!part.empty() && part != "*") name += "/" + part;
  }
  return CommitStatusApi::find(flags.source.git_url, environment, name)
      .map([&](CommitStatusApi api) { server.commit_status = std::move(api); });
}

Result<ServerOptions> server_options(const RunFlags& flags, const Environment& environment) {
  if (flags.log_format != "text" && flags.log_format != "json")
    return fail("--log-format must be text or json");
  ServerOptions server = flags.server;
  server.json_logs = flags.log_format == "json";
  server.version = TOPICKEEPER_VERSION;
  const std::string& file = flags.webhook_secret_file;
  const auto secret = read_secret(file, "TOPICKEEPER_WEBHOOK_SECRET", environment);
  if (!secret) return fail(secret.error());
  // A pipe can be read only once.
  std::error_code ignored;
  const bool may_change = std::filesystem::is_regular_file(file, ignored);
  if (!secret->empty())
    server.webhook_secret = [=] { return may_change ? read_secret_file(file) : secret; };
  return server;
}

Result<Exit> run_daemon(Context& context, const RunFlags& flags) {
  const auto workspace = daemon_workspace(context, flags);
  if (!workspace) return fail(workspace.error());
  auto options = daemon_options(flags, *workspace);
  if (!options) return fail(options.error());
  // The loop has other work to do while one broker hangs or lags.
  auto connection = flags.connection.open(context, options->plan.settings, std::chrono::seconds(1));
  if (!connection) return fail(connection.error());
  const auto executor = flags.execution.options(connection->timeout);
  if (!executor) return fail(executor.error());
  options->executor = *executor;
  auto server = server_options(flags, context.environment);
  if (!server) return fail(server.error());
  if (auto added = add_feedback(flags, options->plan.settings, context.environment, *server);
      !added)
    return fail(added.error());
  const auto monitor = open_monitor(context, flags, *options);
  if (!monitor) return fail(monitor.error());
  std::optional<MonitorThread> checks;  // ends last, so that it cannot delay a handover

  context.catch_interrupts();
  DaemonLoop loop(connection->timeout);
  const WakeCallback wake = [&] { loop.wake(); };
  const auto source = source_options(flags, *workspace, *options).and_then([&](SourceOptions from) {
    return follow_source(std::move(from), wake);
  });
  if (!source) return fail(source.error());
  server->on_push = [&] {
    (*source)->check_soon();
    loop.on_webhook();
  };
  server->live_status = [&] { return loop.live_status(); };
  const auto observer = start_server(std::move(*server));
  if (!observer) return fail(observer.error());
  const std::unique_ptr<Watcher> watcher = connection->watch ? connection->watch(wake) : nullptr;

  // A dry run must not lead, or it would keep a real daemon from acting.
  std::shared_ptr<Election> election;
  if (!flags.dry_run && !flags.lease.empty()) {
    auto lease = elect_by_lease(flags.lease, flags.service_account_dir, wake);
    if (!lease) return fail(lease.error());
    election = std::move(*lease);
  } else if (!flags.dry_run && connection->elect) {
    election = connection->elect(owners_label(flags, options->plan.settings), wake);
  } else if (!flags.dry_run && !flags.options.needs_owners()) {
    (*observer)->note(
        "there is no election without --lease or --zookeeper, so run only one replica");
  }

  const DaemonPorts ports{.backend = connection->backend,
                          .source = **source,
                          .observer = **observer,
                          .watcher = watcher.get(),
                          .election = election.get(),
                          .monitor = monitor->get(),
                          .reload_credentials = connection->reload_credentials};
  checks.emplace(**monitor);
  loop.run(ports, std::move(*options), context.interrupted);
  (*observer)->note("stopping");
  return Exit::ok;
}

}  // namespace

Command run_command() {
  const auto given = std::make_shared<RunFlags>();
  Flags flags = {
      {"--git", "URL", "The repository to follow", &given->source.git_url},
      {"--branch", "NAME", "Its branch or tag (default: the remote's)", &given->source.branch},
      {"--path", "FOLDER", "The folder in it that holds the manifests", &given->source.path},
      {"--interval", "DURATION", "Between git polls, and between full resyncs (default: 30s)",
       &given->interval},
      {"--dry-run", "", "Only report", &given->dry_run},
      {"--listen", "HOST:PORT", "For the status page and metrics (default: 127.0.0.1:8080)",
       &given->server.listen},
      with_choices({"--log-format", "FORMAT", "text (default) or json", &given->log_format},
                   {"text", "json"}),
      {"--webhook-secret-file", "FILE", "Turns on /webhook", &given->webhook_secret_file},
      {"--commit-status", "", "Report each commit's result to GitHub or GitLab",
       &given->commit_status},
      {"--notify-url-file", "FILE", "File holding the URL of a chat's incoming webhook",
       &given->server.notify_url_file},
      {"--lease", "[NAMESPACE/]NAME", "Elect a leader through this Kubernetes Lease",
       &given->lease},
      {"--service-account-dir", "DIR", "The token and CA for --lease (default: the pod's)",
       &given->service_account_dir},
  };
  for (Flag& flag : flags) flag.from_environment = true;
  given->workspace.declare_paths(flags);
  given->workspace.declare_settings(flags);
  given->connection.declare(flags);
  given->options.declare_for_daemon(flags);
  std::ranges::find(flags, "--owner", &Flag::name)->group = "owners";
  flags.push_back(excluding(
      with_variable(
          {"--all-owners", "", "Act for every owner in the settings", &given->options.all_owners},
          "owners"),
      {"--owner"}));
  given->execution.declare_secrets_dir(flags);
  given->execution.declare(flags);
  std::erase_if(flags, [](const Flag& flag) { return flag.name == "--no-wait"; });
  return {"run", "Keep the cluster equal to git or a folder, as a daemon", flags,
          [given](Context& context) { return run_daemon(context, *given); }};
}

}  // namespace topickeeper

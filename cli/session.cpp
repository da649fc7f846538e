#include "cli/session.h"

#include <thread>

#include "base/text.h"
#include "base/units.h"
#include "cli/rollback_file.h"
#include "cluster/traffic.h"
#include "reconciler/executor/single_run.h"

namespace topickeeper {
namespace {

bool user_approves(const Context& context) {
  context.printer.message("\nApply these changes? Only 'yes' approves: ");
  const auto answer = context.read_line();
  return answer && *answer && trim(**answer) == "yes";
}

// --prune and --selector mean nothing without manifests, so with them it is an error to name none.
bool only_moves_replicas(const PlanOptionFlags& flags, const Workspace& workspace) {
  return flags.asks_for_moves() && workspace.request.paths.empty() &&
         workspace.settings.manifest_paths().empty() && workspace.request.selectors.empty() &&
         flags.prune != true;
}

Result<void> check_snapshot_is_of(const std::string& chosen, const ClusterConnection& connection) {
  const std::string& saved = connection.snapshot_of;
  if (saved.empty() || chosen.empty() || saved == chosen) return {};
  return fail(Error{fmt::format("the snapshot is of cluster '{}', not '{}'", saved, chosen),
                    "give the snapshot that was taken with --cluster " + chosen});
}

void warn_of_unknown_names(const LoadFigures& figures, const State& state, const Printer& printer) {
  std::vector<std::string> unknown;
  for (const auto& [id, capacity] : figures.capacities) {
    if (!state.brokers.contains(id)) unknown.push_back(fmt::format("broker {}", id));
  }
  for (const auto& [name, traffic] : figures.traffic) {
    if (!state.topics.contains(name)) unknown.push_back(fmt::format("topic '{}'", name));
  }
  if (!unknown.empty())
    printer.warning("the load file names what is not in the cluster now: " + join_some(unknown));
}

// A rebalance by load measures traffic, unless a file or a snapshot has to supply it.
LoadSources with_default_sample(LoadSources sources, const Session& session) {
  const PlanOptions& options = session.options;
  if (options.rebalance && options.settings.rebalance.by == Objective::load && !sources.sample &&
      sources.from_file.traffic.empty() && !session.state.snapshot_age)
    sources.sample = std::chrono::seconds(10);
  return sources;
}

}  // namespace

Result<void> Session::read_facts(const RequiredFacts& facts) {
  return read_required_facts(*connection.backend.reader, *connection.backend.inspector, facts,
                             state);
}

Result<void> Session::add_figures(const LoadSources& sources) {
  if (sources.sample && state.snapshot_age) {
    context.printer.warning("--sample has no effect on a snapshot",
                            "give it to topickeeper snapshot instead");
  } else if (sources.sample) {
    context.printer.message(
        fmt::format("Measuring traffic for {}.\n", exact_duration(sources.sample->count())));
    const Backend& backend = connection.backend;
    TrafficMeter meter;
    meter.sample(*backend.inspector, state, Clock::now());
    std::this_thread::sleep_for(*sources.sample);
    if (auto read = read_cluster_again(*backend.reader, state); !read) return read;
    state.figures.traffic = *meter.sample(*backend.inspector, state, Clock::now());
  }
  warn_of_unknown_names(sources.from_file, state, context.printer);
  state.figures.override_with(sources.from_file);
  return {};
}

Result<Plan> Session::plan(const Desired& desired) {
  return read_facts_and_plan(connection.backend, desired, state, options);
}

Result<void> Session::wait_for_runners() {
  return wait_for_heartbeats(connection.backend, state, options, [&](Duration longest) {
    context.printer.message(
        fmt::format("Waiting up to {}s to see whether the runner of a recorded move is alive.\n",
                    std::chrono::ceil<std::chrono::seconds>(longest).count()));
  });
}

Result<Exit> Session::approve_and_execute(Plan plan, const ExecutionFlags& flags,
                                          Approval approval) {
  // This applies to an empty plan too, because what was read may not be the live cluster.
  if (state.write_block) return fail(*state.write_block);
  if (const auto valid = flags.options(connection.timeout); !valid) return fail(valid.error());
  if (plan.changes.empty()) approval = Approval::given;
  view->show_plan_to_apply(plan, approval);
  if (approval == Approval::ask) {
    if (!user_approves(context)) return fail("not approved; nothing was changed");
    // The prompt may have been waiting for hours.
    const SavedPlan reviewed = save_plan(plan, state);
    if (auto read = read_cluster_again(*connection.backend.reader, state); !read)
      return fail(read.error());
    const auto current = check_plan_is_current(connection.backend, reviewed, state, options);
    if (!current) return fail(current.error());
  }
  return execute(std::move(plan), flags);
}

Result<Exit> Session::execute(Plan plan, const ExecutionFlags& flags,
                              const std::optional<std::string>& success) const {
  const auto executor_options = flags.options(connection.timeout);
  if (!executor_options) return fail(executor_options.error());
  if (state.write_block) return fail(*state.write_block);
  if (!flags.rollback_file.empty()) {
    if (auto saved = save_rollback_file(flags.rollback_file, plan, context.printer); !saved)
      return fail(saved.error());
  }
  Executor executor(std::move(plan), connection.backend, *executor_options);

  context.catch_interrupts();
  {
    ProgressMeter meter(context.printer, context.progress_mode);
    run_to_completion(executor, connection.backend, options,
                      {.interrupted = context.interrupted,
                       .on_progress = [&](const Progress& progress) { meter.show(progress); }});
  }

  for (const std::string& warning : executor.warnings()) context.printer.warning(warning);
  view->show_outcomes(executor.plan(), executor.outcomes(), success);
  if (std::ranges::any_of(executor.outcomes(), &Outcome::is_error) ||
      !executor.plan().stopped_owners.empty())
    return Exit::error;
  return executor.plan().refusals.empty() ? Exit::ok : Exit::refused;
}

Result<Session> open_session(Context& context, std::shared_ptr<View> view,
                             const ConnectionFlags& flags, PlanOptions options,
                             const std::optional<ListingRequest>& listing) {
  auto connection = flags.open(context, options.settings);
  if (!connection) return fail(connection.error());
  Reader& reader = *connection->backend.reader;
  auto state = listing ? reader.read_listing(*listing) : reader.read_cluster();
  if (!state) return fail(state.error());
  if (auto same = check_cluster_id(*state, options.settings.cluster_ids); !same)
    return fail(same.error());
  return Session{context, std::move(view), std::move(options), std::move(*connection),
                 std::move(*state)};
}

Result<Session> open_command_session(Context& context, const ClusterFlags& flags,
                                     const std::optional<ListingRequest>& listing) {
  const auto view = flags.output.open(context);
  if (!view) return fail(view.error());
  auto settings = flags.workspace.read_settings(context.printer);
  if (!settings) return fail(settings.error());
  auto session = open_session(context, *view, flags.connection,
                              PlanOptions::for_command(std::move(*settings)), listing);
  if (!session) return session;
  if (auto same = check_snapshot_is_of(flags.workspace.cluster, session->connection); !same)
    return fail(same.error());
  return session;
}

Result<void> report_diagnostics(View& view, const Diagnostics& diagnostics) {
  view.show_diagnostics(diagnostics);
  const auto errors = std::ranges::count(diagnostics, Severity::error, &Diagnostic::severity);
  if (errors == 0) return {};
  view.show_review({.diagnostics = diagnostics});
  return fail("found {}; nothing was planned or changed", counted(errors, "error"));
}

void PlanningFlags::declare(Flags& flags) {
  cluster.workspace.declare_paths(flags);
  cluster.declare(flags);
  options.declare(flags);
}

Result<ManifestPlan> plan_manifests(Context& context, const std::shared_ptr<View>& view,
                                    const PlanningFlags& flags, Workspace& workspace,
                                    PlanPurpose purpose) {
  if (auto selected = flags.options.select_owners(workspace); !selected)
    return fail(selected.error());
  auto options = flags.options.for_workspace(workspace);
  if (!options) return fail(options.error());
  const bool has_manifests = !only_moves_replicas(flags.options, workspace);
  Desired desired = has_manifests ? load_desired(workspace) : load_no_manifests(workspace);
  if (auto valid = report_diagnostics(*view, workspace.diagnostics); !valid)
    return fail(valid.error());
  view->show_diagnostics(owners_errors(desired));
  auto sources = flags.options.load.read(context.printer);
  if (!sources) return fail(sources.error());

  auto session = open_session(context, view, flags.cluster.connection, std::move(*options));
  if (!session) return fail(session.error());
  if (auto same = check_snapshot_is_of(flags.cluster.workspace.cluster, session->connection); !same)
    return fail(same.error());
  if (auto added = session->add_figures(with_default_sample(std::move(*sources), *session)); !added)
    return fail(added.error());
  if (purpose == PlanPurpose::apply) {
    if (auto waited = session->wait_for_runners(); !waited) return fail(waited.error());
  }
  auto plan = session->plan(desired);
  if (!plan) return fail(plan.error());
  plan->from_manifests = has_manifests;
  return ManifestPlan{std::move(*session), std::move(desired), std::move(*plan)};
}

}  // namespace topickeeper

#include "cli/planning.h"

#include <algorithm>
#include <future>
#include <limits>
#include <thread>

#include "base/text.h"

namespace topickeeper {
namespace {

Result<BrokerId> parse_broker_id(std::string_view flag, std::string_view text) {
  const auto id = parse_integer(trim(text));
  if (!id || *id < 0 || *id > std::numeric_limits<BrokerId>::max()) {
    return fail("{}: '{}' is not a broker id", flag, text);
  }
  return static_cast<BrokerId>(*id);
}

Result<void> add_replacement(std::string_view pair, PlanOptions& options) {
  const auto sides = split(pair, '=');
  if (sides.size() != 2) return fail("--replace needs OLD=NEW, not '{}'", pair);
  const auto old_id = parse_broker_id("--replace", sides[0]);
  const auto new_id = old_id ? parse_broker_id("--replace", sides[1]) : old_id;
  if (!new_id) return fail(new_id.error());
  if (*old_id == *new_id) return fail("--replace {}: a broker cannot replace itself", pair);
  if (!options.replacements.emplace(*old_id, *new_id).second)
    return fail("--replace names broker {} twice", *old_id);
  options.settings.drain.insert(*old_id);
  return {};
}

std::vector<std::string_view> comma_separated(const std::vector<std::string>& values) {
  std::vector<std::string_view> items;
  for (const std::string& value : values)
    std::ranges::transform(split(value, ','), std::back_inserter(items), trim);
  return items;
}

}  // namespace

Result<std::set<BrokerId>> parse_broker_ids(std::string_view flag, std::string_view list) {
  std::set<BrokerId> ids;
  for (const std::string_view text : split(list, ',')) {
    const auto id = parse_broker_id(flag, text);
    if (!id) return fail(id.error());
    ids.insert(*id);
  }
  return ids;
}

Result<void> apply_throttle_flag(const std::string& value, Settings& settings) {
  if (value.empty()) return {};
  const auto rate = parse_throttle(value);
  if (!rate) return fail("--throttle: {}", rate.error().message);
  settings.throttle = *rate;
  return {};
}

Result<void> apply_allow_flag(const std::vector<std::string>& names, Settings& settings) {
  for (const std::string_view name : comma_separated(names)) {
    const auto rule = parse_waivable_rule(name);
    if (!rule) return fail(Error{"--allow: " + rule.error().message, rule.error().hint});
    settings.allow.insert(*rule);
  }
  return {};
}

void ClusterFlags::declare(Flags& flags) {
  workspace.declare_settings(flags);
  connection.declare(flags);
  output.declare(flags);
}

void PlanOptionFlags::declare(Flags& flags) {
  flags.insert(
      flags.end(),
      {
          allow_flag(allow),
          {"--only", "GLOB", "Leave alone the topics that do not match (repeatable)", &only, true},
          {"--owner", "NAME", "Record this owner for each declared topic", &owner, true},
          {"--prune", "", "Delete the owner's topics that are no longer declared", &prune, true},
          {"--drain", "ID[,ID]", "Move every replica off these brokers", &drain, true},
          {"--replace", "OLD=NEW", "Move a broker's replicas to another (repeatable)", &replace,
           true},
          {"--rebalance", "", "Even out replicas and leaders", &rebalance, true},
          {"--throttle", "RATE",
           "Bytes a second for each broker in a move, or unlimited (default: 50MiB)", &throttle,
           true},
      });
}

Result<PlanOptions> PlanOptionFlags::over(Settings settings) const {
  if (auto allowed = apply_allow_flag(allow, settings); !allowed) return fail(allowed.error());
  // Added to the settings' list, or a drain of one broker would refill another that is retiring.
  for (const std::string_view text : comma_separated(drain)) {
    const auto id = parse_broker_id("--drain", text);
    if (!id) return fail(id.error());
    settings.drain.insert(*id);
  }
  if (auto set = apply_throttle_flag(throttle, settings); !set) return fail(set.error());
  if (!owner.empty()) settings.owner = owner;
  settings.prune = prune.value_or(settings.prune);
  PlanOptions options{
      .settings = std::move(settings), .scope = {.only = only}, .rebalance = rebalance};
  for (const std::string_view pair : comma_separated(replace)) {
    if (auto added = add_replacement(pair, options); !added) return fail(added.error());
  }
  return options;
}

Result<void> check_pruning(const PlanOptionFlags& flags, const PlanOptions& options,
                           const Workspace& workspace) {
  if (options.settings.prune && options.settings.owner.empty()) {
    return fail(Error{"pruning needs an owner, and deletes only what that owner has recorded",
                      "pass --owner, or set owner in topickeeper.yaml"});
  }
  if (flags.prune != true || (!options.scope.is_narrowed() && !workspace.is_partial())) return {};
  return fail(
      Error{fmt::format("--prune cannot be used with {}",
                        options.scope.only.empty() ? "only some of the manifests" : "--only"),
            "every topic left out would look undeclared"});
}

void PlanningFlags::declare(Flags& flags) {
  cluster.workspace.declare_paths(flags);
  cluster.declare(flags);
  options.declare(flags);
}

Result<Session> read_cluster_for(const ConnectionFlags& flags, Format format, PlanOptions options,
                                 const std::optional<ListingRequest>& listing) {
  auto connection = open_connection(flags, options.settings);
  if (!connection) return fail(connection.error());
  auto state = read_pinned_cluster(*connection->backend.reader, options.settings, listing);
  if (!state) return fail(state.error());
  return Session{format, std::move(options), std::move(*connection), std::move(*state)};
}

Result<void> Session::make(const Desired& desired) {
  options.now = epoch_ms(std::chrono::system_clock::now());
  return read_required_facts(*connection.backend.reader, *connection.backend.inspector,
                             needs(desired, state, options), state)
      .map([&] { plan = make_plan(desired, state, options); });
}

Result<void> Session::check_still_current(const SavedPlan& reviewed) {
  options.now = epoch_ms(std::chrono::system_clock::now());
  const Backend& backend = connection.backend;
  if (auto read = read_required_facts(*backend.reader, *backend.inspector,
                                      needs(reviewed, state, options), state);
      !read)
    return read;
  const auto found = stale_reasons(reviewed, state, options);
  if (found.empty()) return {};
  return fail(
      Error{"the plan is stale, so nothing was written: " + join_some(found, 20), "plan again"});
}

Result<Session> plan_from_manifests(const PlanningFlags& flags, ManifestRun& run) {
  const auto format = flags.cluster.output.format();
  if (!format) return fail(format.error());
  Workspace& workspace = run.workspace = open_workspace(flags.cluster.workspace);
  auto options = flags.options.over(workspace.settings);
  if (!options) return fail(options.error());

  if (auto usable = check_pruning(flags.options, *options, workspace); !usable)
    return fail(usable.error());

  // The cluster is read while the manifests load. The thread is detached so that a manifest error
  // is reported at once, however long the cluster takes to answer.
  std::packaged_task reading(read_cluster_for);
  auto read = reading.get_future();
  if (!has_errors(workspace.diagnostics)) {
    std::thread(std::move(reading), flags.cluster.connection, *format, std::move(*options),
                std::nullopt)
        .detach();
  }
  const Desired& desired = run.desired = load_desired(workspace);
  if (auto clean = report_diagnostics(workspace.diagnostics, *format); !clean)
    return fail(clean.error());

  Result<Session> planned = read.get();
  if (!planned) return planned;
  const std::string& chosen = flags.cluster.workspace.cluster;
  if (const std::string& saved = planned->connection.snapshot_of;
      !saved.empty() && !chosen.empty() && saved != chosen) {
    return fail(Error{fmt::format("the snapshot is of cluster '{}', not '{}'", saved, chosen),
                      "give the snapshot that was taken with --cluster " + chosen});
  }
  if (auto made = planned->make(desired); !made) return fail(made.error());
  return planned;
}

Result<Session> read_for_command(const ClusterFlags& flags,
                                 const std::optional<ListingRequest>& listing) {
  const auto format = flags.output.format();
  if (!format) return fail(format.error());
  auto settings = settings_alone(flags.workspace);
  if (!settings) return fail(settings.error());
  return read_cluster_for(flags.connection, *format, PlanOptions::for_command(std::move(*settings)),
                          listing);
}

}  // namespace topickeeper

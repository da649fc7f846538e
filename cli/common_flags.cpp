#include "cli/common_flags.h"

#include <filesystem>
#include <iterator>

#include <fmt/ranges.h>

#include "base/os/files.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/resources/scram_user.h"
#include "integrations/pull_request/post.h"

namespace topickeeper {
namespace {

std::vector<std::string_view> comma_separated(const std::vector<std::string>& values) {
  std::vector<std::string_view> items;
  for (const std::string& value : values)
    std::ranges::transform(split(value, ','), std::back_inserter(items), trim);
  return items;
}

Result<BrokerId> parse_broker_id(std::string_view flag, std::string_view text) {
  const auto id = parse_integer(trim(text));
  if (!id || *id < 0 || *id > std::numeric_limits<BrokerId>::max())
    return fail("{}: '{}' is not a broker id", flag, text);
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

Result<void> add_broker_ids(std::string_view flag, const std::vector<std::string>& lists,
                            std::set<BrokerId>& ids) {
  for (const std::string_view text : comma_separated(lists)) {
    const auto id = parse_broker_id(flag, text);
    if (!id) return fail(id.error());
    ids.insert(*id);
  }
  return {};
}

// Leaves `target` as it is if the flag was not given.
Result<void> parse_into(auto& target, std::string_view flag, const std::string& value, auto parse) {
  if (value.empty()) return {};
  const auto parsed = parse(value);
  if (!parsed) return fail("{}: {}", flag, parsed.error().message);
  target = *parsed;
  return {};
}

Result<void> apply_balance_flags(const PlanOptionFlags& flags, PlanOptions& options) {
  RebalanceSettings& rebalance = options.settings.rebalance;
  options.rebalance = flags.rebalance || !flags.rebalance_by.empty();
  for (const Result<void>& parsed :
       {parse_into(rebalance.by, "--rebalance-by", flags.rebalance_by, parse_objective),
        parse_into(rebalance.tolerance, "--tolerance", flags.tolerance, parse_percentage),
        parse_into(options.max_bytes, "--max-bytes", flags.max_bytes, parse_size),
        add_broker_ids("--demote", flags.demote, options.demoted)}) {
    if (!parsed) return parsed;
  }
  return {};
}

// Those that the daemon has too.
void declare_lasting_options(PlanOptionFlags& given, Flags& flags) {
  flags.push_back(allow_flag(given.allow));
  const Flags own = {
      {"--only", "GLOB", "Leave alone the topics that do not match (repeatable)", &given.only},
      owner_flag(given.owners),
      {"--prune", "", "Delete the owner's topics that are no longer declared", &given.prune},
      {"--drain", "ID[,ID]", "Move every replica off these brokers", &given.drain},
      {"--replace", "OLD=NEW", "Move a broker's replicas to another (repeatable)", &given.replace},
      {"--throttle", "RATE",
       "Bytes a second for each broker in a move, or unlimited (default: 50MiB)", &given.throttle},
      {"--tolerance", "PERCENT",
       "How near its disk target a rebalance leaves a broker (default: 5%)", &given.tolerance},
  };
  for (const Flag& flag : own) flags.push_back(with_variable(flag));
}

Result<void> parse_move_limit(std::string_view flag, const std::string& value, int& limit) {
  if (value.empty()) return {};
  const int64_t number = parse_integer(value).value_or(0);
  if (number < 1 || number > 1000)
    return fail("{} needs a number from 1 to 1000, not '{}'", flag, value);
  limit = static_cast<int>(number);
  return {};
}

std::vector<std::string_view> offered_formats(const OutputFlags& flags) {
  std::vector<std::string_view> names;
  for (const OutputFormat& format : output_formats()) {
    if (format.has_listings || !flags.needs_listings) names.push_back(format.name);
  }
  return names;
}

// "a, b or c".
std::string as_alternatives(const std::vector<std::string_view>& names) {
  return fmt::format("{} or {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace

void WorkspaceFlags::declare_settings(Flags& flags) {
  flags.push_back(with_variable(
      {"--settings", "FILE", "Settings file (default: topickeeper.yaml)", &settings_file}));
  flags.push_back(with_variable(
      {"--cluster", "NAME", "The cluster's name in the settings and manifests", &cluster}));
}

void WorkspaceFlags::declare_paths(Flags& flags) {
  flags.push_back(
      {"paths", "PATH", "Manifest files, folders or - (default: from the settings)", &paths});
  declare_selector(flags);
}

void WorkspaceFlags::declare_selector(Flags& flags) {
  flags.push_back(with_variable({"--selector", "LABEL=VALUE",
                                 "Read only the topics with this label (repeatable)", &selectors}));
}

Result<Settings> WorkspaceFlags::read_settings(const Printer& printer) const {
  Diagnostics diagnostics;
  auto settings = load_cluster_settings(*this, diagnostics);
  printer.diagnostics(diagnostics);
  return settings;
}

void ConnectionFlags::declare(Flags& flags) {
  flags.push_back(with_variable(
      {"--zookeeper", "HOST:PORT[/CHROOT]", "Reach the cluster through ZooKeeper", &zookeeper},
      "cluster"));
  flags.push_back(with_variable({"--zookeeper-auth-file", "FILE",
                                 "File holding user:password for digest authentication",
                                 &zookeeper_auth_file}));
  flags.push_back(
      with_variable({"--zookeeper-tls-config-file", "FILE",
                     "Kafka's zookeeper.ssl.* properties, for TLS", &zookeeper_tls_config_file}));
  flags.push_back(
      with_variable({"--zookeeper-jaas-file", "FILE", "JAAS file with a Client section, for SASL",
                     &zookeeper_jaas_file}));
  flags.push_back(with_variable({"--bootstrap-server", "HOST:PORT",
                                 "Reach the cluster through its brokers", &bootstrap_server},
                                "cluster"));
  flags.push_back(with_variable({"--command-config", "FILE",
                                 "Kafka's client.properties, for TLS and SASL", &command_config}));
  flags.push_back(
      with_variable({"--timeout", "DURATION",
                     "Give up after this long without progress (default: 30s)", &timeout}));
}

void ConnectionFlags::declare_snapshot(Flags& flags) {
  const Flag flag{"--snapshot", "FILE", "Read a saved snapshot instead of a cluster", &snapshot};
  flags.push_back(excluding(with_variable(flag, "cluster"), {"--zookeeper", "--bootstrap-server"}));
}

Result<ClusterConnection> ConnectionFlags::open(const Context& context, const Settings& settings,
                                                std::optional<Duration> straggler_timeout) const {
  const auto duration = parse_duration_flag("--timeout", timeout);
  if (!duration) return fail(duration.error());
  if (!snapshot.empty()) return connect_to_snapshot(snapshot);
  const bool address_given = !zookeeper.empty() || !bootstrap_server.empty();
  const bool auth_given =
      !zookeeper_auth_file.empty() || !context.environment(zookeeper_auth_variable).empty();
  const auto flag_or = [](const std::string& flag, const std::string& setting) {
    return flag.empty() ? setting : flag;
  };
  ConnectRequest request{
      .zookeeper = address_given ? zookeeper : settings.zookeeper,
      .zookeeper_files = {.auth = auth_given ? zookeeper_auth_file : settings.zookeeper_auth_file,
                          .tls_config = flag_or(zookeeper_tls_config_file,
                                                settings.zookeeper_tls_config_file),
                          .jaas = flag_or(zookeeper_jaas_file, settings.zookeeper_jaas_file)},
      .bootstrap_server = address_given ? bootstrap_server : settings.bootstrap_server,
      .command_config = flag_or(command_config, settings.command_config),
      .timeout = *duration,
      .store_topic = settings.store_topic,
      .drained = settings.declared_drain.brokers,
      .straggler_timeout = straggler_timeout};
  request.drained.insert(settings.drain.begin(), settings.drain.end());
  if (request.zookeeper.empty() != request.bootstrap_server.empty()) {
    return context.connect(request, context.environment).map([&](ClusterConnection connection) {
      for (const std::string& warning : connection.warnings) context.printer.warning(warning);
      return connection;
    });
  }
  return fail(Error{request.zookeeper.empty() ? "no cluster given"
                                              : "both ZooKeeper and a bootstrap server are given",
                    "pass one of --bootstrap-server and --zookeeper, or --cluster with a name from "
                    "topickeeper.yaml"});
}

void OutputFlags::declare(Flags& flags) {
  const std::vector<std::string_view> names = offered_formats(*this);
  const std::string help = as_alternatives(names).insert(names.front().size(), " (default)");
  flags.push_back(with_choices(with_variable({"--output", "FORMAT", help, &name}), names));
}

Result<std::shared_ptr<View>> OutputFlags::open(Context& context) const {
  const std::vector<std::string_view> names = offered_formats(*this);
  if (std::ranges::count(names, name) == 0)
    return fail("--output must be {}, not '{}'", as_alternatives(names), name);
  const auto in_checkout = [environment = context.environment](std::string_view path) {
    return path_in_github_checkout(path, environment);
  };
  const auto format = std::ranges::find(output_formats(), name, &OutputFormat::name);
  return format->make_view({.printer = context.printer, .path_in_checkout = in_checkout});
}

void ClusterFlags::declare(Flags& flags) {
  workspace.declare_settings(flags);
  connection.declare(flags);
  output.declare(flags);
}

void PlanOptionFlags::declare(Flags& flags) {
  declare_lasting_options(*this, flags);
  const Flags own = {
      {"--rebalance", "", "Even out the brokers, as the setting rebalance.by says", &rebalance},
      with_choices({"--rebalance-by", "WHAT", "Rebalance by count, disk or load (disk and traffic)",
                    &rebalance_by},
                   {objective_names.begin(), objective_names.end()}),
      {"--max-bytes", "SIZE", "The most that the plan may copy", &max_bytes},
      {"--demote", "ID[,ID]", "Take leadership off these brokers; copies nothing", &demote},
  };
  for (const Flag& flag : own) flags.push_back(with_variable(flag));
  load.declare(flags, "10s, to rebalance by load");
}

void PlanOptionFlags::declare_for_daemon(Flags& flags) {
  declare_lasting_options(*this, flags);
  load.declare(flags, "10 intervals, to rebalance by load");
}

bool PlanOptionFlags::asks_for_moves() const {
  return !drain.empty() || !replace.empty() || !demote.empty() || rebalance ||
         !rebalance_by.empty();
}

std::set<std::string> PlanOptionFlags::owner_names() const {
  const std::vector<std::string_view> names = comma_separated(owners);
  return {names.begin(), names.end()};
}

Result<void> PlanOptionFlags::select_owners(Workspace& workspace) const {
  // Settings with errors may lack owners that they have, and those errors are reported later.
  if (has_errors(workspace.diagnostics)) return {};
  if (needs_owners() && workspace.settings.owners.empty())
    return fail("--owner may repeat only if the settings have 'owners'");
  return workspace.select_owners(owner_names());
}

Result<PlanOptions> PlanOptionFlags::with_settings(Settings settings) const {
  if (auto allowed = apply_allow_flag(allow, settings); !allowed) return fail(allowed.error());
  // --drain adds to the settings' list. Replacing it could refill a broker that is being retired.
  if (auto added = add_broker_ids("--drain", drain, settings.drain); !added)
    return fail(added.error());
  if (owners.size() == 1) settings.owner = owners.front();
  if (!owners.empty()) settings.selected_owners = owner_names();
  settings.prune = prune.value_or(settings.prune);
  PlanOptions result{
      .settings = std::move(settings), .scope = {.only = only}, .reports_health = true};
  if (auto set = apply_balance_flags(*this, result); !set) return fail(set.error());
  if (auto set = apply_throttle_flag(throttle, result); !set) return fail(set.error());
  for (const std::string_view pair : comma_separated(replace)) {
    if (auto added = add_replacement(pair, result); !added) return fail(added.error());
  }
  return result;
}

Result<PlanOptions> PlanOptionFlags::for_workspace(const Workspace& workspace) const {
  auto result = with_settings(workspace.settings);
  if (!result) return result;
  if (result->settings.prune && result->settings.run_owner().empty() && !needs_owners()) {
    return fail(Error{"pruning needs an owner, and deletes only what that owner has recorded",
                      "pass --owner, or set owner in topickeeper.yaml"});
  }
  if (prune != true || (only.empty() && !workspace.is_partial())) return result;
  return fail(Error{fmt::format("--prune cannot be used with {}",
                                only.empty() ? "only some of the manifests" : "--only"),
                    "every topic left out would look undeclared"});
}

void ExecutionFlags::declare_no_wait(Flags& flags) {
  flags.push_back(
      with_variable({"--no-wait", "", "Return once the writes are accepted", &no_wait}));
}

void ExecutionFlags::declare_secrets_dir(Flags& flags) {
  flags.push_back(with_variable(
      {"--secrets-dir", "DIR", "The folder with the passwords of scramUsers", &secrets_dir}));
}

void ExecutionFlags::declare(Flags& flags) {
  declare_no_wait(flags);
  flags.push_back(with_variable(
      {"--max-moves", "N", "Partitions being copied at once (default: 50)", &max_moves}));
  flags.push_back(with_variable({"--max-moves-per-broker", "N",
                                 "Copies that a broker sends or receives at once (default: 10)",
                                 &max_moves_per_broker}));
}

Result<ExecutorOptions> ExecutionFlags::options(Duration timeout) const {
  ExecutorOptions result{.timeout = timeout, .wait = !no_wait};
  if (!secrets_dir.empty()) {
    result.read_secret = [folder = std::filesystem::path(secrets_dir)](
                             const std::string& name) -> Result<std::string> {
      // A saved plan may have been edited.
      if (!is_secret_name(name)) return fail("passwordSecret is not the name of a file");
      return read_secret_file(folder / name);
    };
  }
  auto parsed = parse_move_limit("--max-moves", max_moves, result.moves.partitions);
  if (parsed)
    parsed =
        parse_move_limit("--max-moves-per-broker", max_moves_per_broker, result.moves.per_broker);
  return parsed.map([&] { return result; });
}

Flag allow_flag(std::vector<std::string>& rules) {
  const Flag flag{"--allow", "RULE", "Consent to what a safety rule refuses (repeatable)", &rules};
  return with_choices(with_variable(flag), waivable_rule_names());
}

Flag owner_flag(std::vector<std::string>& owners) {
  return with_variable({.name = "--owner",
                        .value_name = "NAME",
                        .help = "Record this owner; or with owners, act only for it (repeatable)",
                        .target = &owners,
                        .splits_variable = false});
}

Result<void> apply_allow_flag(const std::vector<std::string>& names, Settings& settings) {
  for (const std::string_view name : comma_separated(names)) {
    const auto rule = parse_waivable_rule(name);
    if (!rule) return fail(Error{"--allow: " + rule.error().message, rule.error().hint});
    settings.allow.insert(*rule);
  }
  return {};
}

Result<void> apply_throttle_flag(const std::string& value, PlanOptions& options) {
  if (value.empty()) return {};
  const auto rate = parse_throttle(value);
  if (!rate) return fail("--throttle: {}", rate.error().message);
  options.settings.throttle = *rate;
  options.resume.replaces_throttle = true;
  return {};
}

Result<std::set<BrokerId>> parse_broker_ids(std::string_view flag, std::string_view list) {
  std::set<BrokerId> ids;
  return add_broker_ids(flag, {std::string(list)}, ids).map([&] { return ids; });
}

Result<Duration> parse_duration_flag(std::string_view flag, std::string_view value) {
  auto duration = parse_wait(value);
  if (duration && duration->count() > 0) return duration;
  return fail("{} needs a duration such as 30s or 5m, not '{}'", flag, value);
}

}  // namespace topickeeper

#include <array>

#include "cluster/config/entity_catalogue.h"
#include "cluster/store/json.h"
#include "planner/review/saved_plan.h"

namespace topickeeper {
namespace {

// Enumerators are stored by name, except where version 1 stored their position.
constexpr auto stage_names = std::to_array<std::string_view>(
    {"unordered", "set-on-topics", "set-on-brokers", "cluster-default", "remove-from-brokers",
     "remove-from-topics", "moves", "after-moves"});
constexpr auto change_names = std::to_array<std::string_view>({"create", "update", "delete"});
constexpr std::array claim_codes = {Claim::Kind::existing_topic, Claim::Kind::intent,
                                    Claim::Kind::new_topic};

template <typename Enum>
Enum enumerator_named(const stored::Json& json, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, json.get<std::string>());
  if (found == names.end()) throw std::invalid_argument("it holds an unknown " + json.dump());
  return static_cast<Enum>(found - names.begin());
}

}  // namespace

void to_json(stored::Json& json, WriteStage stage) {
  json = stage_names.at(static_cast<size_t>(stage));
}

void from_json(const stored::Json& json, WriteStage& stage) {
  stage = enumerator_named<WriteStage>(json, stage_names);
}

void to_json(stored::Json& json, Claim::Kind kind) {
  json = std::ranges::find(claim_codes, kind) - claim_codes.begin();
}

void from_json(const stored::Json& json, Claim::Kind& kind) {
  const auto code = json.get<size_t>();
  if (code >= claim_codes.size()) throw std::invalid_argument("it holds an unknown kind of claim");
  kind = claim_codes.at(code);
}

void fields(auto& io, stored::Is<CreateTopic> auto& create) {
  io.required("topic", create.topic);
  io.required("partitions", create.partitions);
  io.required("replication_factor", create.replication_factor);
  io("assignment", create.assignment);
  io("config", create.config);
}

void fields(auto& io, stored::Is<AddPartitions> auto& add) {
  io.required("topic", add.topic);
  io.required("identity", add.identity);
  io.required("existing", add.existing);
  io.required("count", add.count);
  io("added", add.added);
}

void fields(auto& io, stored::Is<ConfigChange> auto& change) {
  io.required("key", change.key);
  io.required("from", change.from);
  io.required("to", change.to);
}

void fields(auto& io, stored::Is<AlterConfig> auto& alter) {
  io.required("resource", alter.resource);
  io.required("identity", alter.identity);
  io.required("changes", alter.changes);
  io("expected", alter.expected);
  io("accepted_losses", alter.accepted_losses);
  io("stage", alter.stage);
}

void fields(auto& io, stored::Is<Reassign> auto& reassign) {
  io.required("topic", reassign.topic);
  io.required("identity", reassign.identity);
  io.required("moves", reassign.moves);
  io("resumed", reassign.resumed);
  io("moved", reassign.moved);
  io("postponed", reassign.postponed);
  io("bytes", reassign.bytes);
  io("accepted_losses", reassign.accepted_losses);
  io("cancelled", reassign.cancelled);
  io("slot", reassign.slot);
  io("previous", reassign.previous);
  io("owner", reassign.owner);
  io("throttle", reassign.throttle);
  io("allowed", reassign.allowed);
  io("drained", reassign.drained);
}

void fields(auto& io, stored::Is<CancelMoves> auto& cancel) {
  io.required("topic", cancel.topic);
  io.required("partitions", cancel.partitions);
}

void fields(auto& io, stored::Is<ElectLeaders> auto& elect) {
  io.required("topic", elect.topic);
  io.required("partitions", elect.partitions);
  io.required("identity", elect.identity);
}

void fields(auto& io, stored::Is<DeleteTopic> auto& deletion) {
  io.required("topic", deletion.topic);
  io.required("identity", deletion.identity);
  io.required("partitions", deletion.partitions);
  io("even_if_nonempty", deletion.even_if_nonempty);
  io("even_if_in_use", deletion.even_if_in_use);
  io("note", deletion.note);
}

void fields(auto& io, stored::Is<PutStoreEntry> auto& put) {
  io.required("resource", put.resource);
  io.required("from", put.from);
  io.required("to", put.to);
}

void fields(auto& io, stored::Is<Claim> auto& claim) {
  io.required("resource", claim.resource);
  io.required("owner", claim.owner);
  io("identity", claim.identity);
  io("previous", claim.previous);
  io("of", claim.kind);
}

void fields(auto& io, stored::Is<Disown> auto& disown) {
  io.required("resource", disown.resource);
  io("owner", disown.owner);
  io.required("previous", disown.previous);
}

void fields(auto& io, stored::Is<WritePassword> auto& write) {
  io.required("resource", write.resource);
  io.required("secret", write.secret);
  io.required("password_version", write.version);
  io.required("previous", write.previous);
}
void fields(auto& io, stored::Is<ThrottleRestore> auto& restoration) {
  io("config", restoration.config);
  io("record", restoration.store_entry);
}

void fields(auto& io, stored::Is<RestoreThrottles> auto& restore) {
  io.required("resource", restore.resource);
  io.required("writes", restore.writes);
}

void fields(auto& io, stored::Is<StoreUpdate> auto& update) {
  io.required("put", update.put);
  io("after", update.after);
}

void fields(auto& io, stored::Is<Throttle> auto& throttle) {
  io.required("bytes_per_second", throttle.bytes_per_second);
  io("shared", throttle.shared);
}

void fields(auto& io, stored::Is<Load> auto& load) {
  io("replicas", load.replicas);
  io("leaders", load.leaders);
  io("bytes", load.bytes);
  io("bytes_in", load.bytes_in);
  io("bytes_out", load.bytes_out);
}

void fields(auto& io, stored::Is<BrokerLoad> auto& load) {
  io.required("broker", load.broker);
  io("rack", load.rack);
  io("live", load.live);
  io("before", load.before);
  io("after", load.after);
  io("capacity", load.capacity);
}

// The actions, refusals and warnings are read and written by the functions below.
void fields(auto& io, stored::Is<SavedPlan> auto& saved) {
  io.required("cluster", saved.plan.cluster_id);
  io.required("throttle", saved.plan.throttle);
  io("loads", saved.plan.loads);
  io("disk_limits", saved.plan.disk_limits);
  io("capacities", saved.capacities);
  io("busiest_broker_bytes", saved.plan.busiest_broker_bytes);
  io("record_updates", saved.plan.store_updates);
  io("has_owners", saved.plan.has_owners);
  io.required("topics", saved.topics);
  io.required("records", saved.store_entries);
}

namespace {

using stored::Json;

template <size_t index = 0>
Action action_from(const Json& json) {
  if constexpr (index == std::variant_size_v<Action>) {
    throw std::invalid_argument("it holds an action of an unknown type");
  } else {
    using Alternative = std::variant_alternative_t<index, Action>;
    if (json.at("type") == type_name(Alternative())) return json.get<Alternative>();
    return action_from<index + 1>(json);
  }
}

Rule rule_from(const Json& json) {
  if (const auto rule = parse_rule(json.get<std::string>())) return *rule;
  throw std::invalid_argument("it names an unknown rule");
}

Refusal refusal_from(const Json& json) {
  Location where{nullptr, json.value("line", 0), json.value("column", 0)};
  if (const std::string file = json.value("file", ""); !file.empty())
    where.file = std::make_shared<SourceFile>(SourceFile{file, ""});
  return {json.at("resource"),
          rule_from(json.at("rule")),
          json.at("message"),
          json.value("hint", ""),
          where,
          "",
          json.value("owner", "")};
}

// Rejects actions that the planner never produces, in case the file was edited by hand.
void check_could_be_planned(const Action& action, const Action* previous) {
  const auto [kind, name] = resource_of(action);
  const auto* reassign = std::get_if<Reassign>(&action);
  const auto* claim = std::get_if<Claim>(&action);
  const auto* election = std::get_if<ElectLeaders>(&action);
  const bool internal = kind == ResourceKind::topic &&
                        is_internal_topic(name, default_store_topic) && !reassign &&
                        !std::holds_alternative<RestoreThrottles>(action) && !election;
  const auto empties = [](const Move& move) { return move.to.empty(); };
  const bool plannable =
      (kind != ResourceKind::topic || (check_topic_name(name) && !internal)) &&
      (!reassign || (std::ranges::none_of(reassign->moves, empties) &&
                     std::ranges::none_of(reassign->moved, empties))) &&
      (!election ||
       std::ranges::all_of(election->partitions, [](int partition) { return partition >= 0; })) &&
      (!claim || claim->kind != Claim::Kind::new_topic ||
       (previous && resource_of(*previous).name == name));
  if (!plannable)
    throw std::invalid_argument("it holds an action that is never planned: " + summarise(action));
}

// The earliest plan files do not store the kind of change.
std::optional<ChangeKind> change_implied_by(const Action& action) {
  if (std::holds_alternative<CreateTopic>(action)) return ChangeKind::create;
  if (std::holds_alternative<DeleteTopic>(action)) return ChangeKind::remove;
  const auto* alter = std::get_if<AlterConfig>(&action);
  if (!alter || alter->resource.kind != ResourceKind::acl || alter->changes.empty())
    return std::nullopt;
  return alter->changes.front().to ? ChangeKind::create : ChangeKind::remove;
}

// The earliest plan files show a waiver only as a warning whose text names the key. They do not
// store an inherited value, so that side of the loss counts as unknown.
void accept_warned_losses(AlterConfig& alter, const std::vector<Warning>& warnings) {
  for (const auto& [key, from, to] : alter.changes) {
    const auto consents = [&, &key = key](const Warning& warning) {
      return warning.allowed == Rule::data_loss && warning.resource == alter.resource &&
             warning.message.find(" " + key + " on ") != std::string::npos;
    };
    if (std::ranges::none_of(warnings, consents)) continue;
    alter.accepted_losses.push_back({std::string(topic_synonym_of(key).value_or(key)), from, to});
  }
}

void add_action(const Json& entry, Plan& plan) {
  Action action = action_from(entry);
  check_could_be_planned(action,
                         plan.changes.empty() ? nullptr : &plan.changes.back().actions.back());
  auto* alter = std::get_if<AlterConfig>(&action);
  if (alter && !entry.contains("accepted_losses")) accept_warned_losses(*alter, plan.warnings);
  const std::optional<ChangeKind> kind =
      entry.contains("change") ? enumerator_named<ChangeKind>(entry.at("change"), change_names)
                               : change_implied_by(action);
  plan.add(std::move(action));
  if (kind) plan.changes.back().kind = *kind;
  plan.changes.back().owner = entry.value("change_owner", "");
}

SavedPlan saved_plan_from(const Json& json) {
  if (json.value("kind", "") != "plan")
    throw std::invalid_argument("it was not written by plan --out");
  auto saved = json.get<SavedPlan>();
  Plan& plan = saved.plan;
  for (const Json& entry : json.value("refusals", Json::array()))
    plan.refusals.push_back(refusal_from(entry));
  for (const Json& entry : json.value("warnings", Json::array())) {
    Warning& warning =
        plan.warnings.emplace_back(Warning{entry.at("resource"), entry.at("message")});
    if (entry.contains("allowed")) warning.allowed = rule_from(entry.at("allowed"));
    warning.owner = entry.value("owner", "");
  }
  for (const Json& entry : json.at("actions")) add_action(entry, plan);

  const auto out_of_order = [](const ResourceChange& a, const ResourceChange& b) {
    return !(a.resource < b.resource);
  };
  const auto is_never_updated = [](const StoreUpdate& update) {
    const ResourceKey& entry = update.put.resource;
    const auto is_in = [&](std::string_view group) { return entry.name.starts_with(group); };
    return entry.kind != ResourceKind::store_entry ||
           std::ranges::none_of(
               std::array{consent_entries, drain_entries, heartbeat_entries, placement_entries,
                          password_entries, owner_entries, entity_owner_entries},
               is_in);
  };
  if (std::ranges::adjacent_find(plan.changes, out_of_order) != plan.changes.end() ||
      std::ranges::any_of(plan.store_updates, is_never_updated))
    throw std::invalid_argument("it holds what is never planned");
  return saved;
}

}  // namespace

std::string encode(const SavedPlan& saved) {
  const Plan& plan = saved.plan;
  Json json = saved;
  json["kind"] = "plan";
  Json& actions = json["actions"] = Json::array();
  for (const ResourceChange& change : plan.changes) {
    for (const Action& action : change.actions) {
      actions.push_back(std::visit([](const auto& held) { return Json(held); }, action));
      actions.back()["type"] = std::visit(
          [](const auto& held) { return type_name(std::decay_t<decltype(held)>()); }, action);
      actions.back()["change"] = change_names.at(static_cast<size_t>(change.kind));
      if (plan.has_owners) actions.back()["change_owner"] = change.owner;
    }
  }
  Json& refusals = json["refusals"] = Json::array();
  for (const Refusal& refusal : plan.refusals) {
    refusals.push_back({{"resource", refusal.resource},
                        {"rule", to_string(refusal.rule)},
                        {"message", refusal.message},
                        {"hint", refusal.hint},
                        {"file", refusal.where.path()},
                        {"line", refusal.where.line},
                        {"column", refusal.where.column}});
    if (plan.has_owners) refusals.back()["owner"] = refusal.owner;
  }
  Json& warnings = json["warnings"] = Json::array();
  for (const Warning& warning : plan.warnings) {
    warnings.push_back({{"resource", warning.resource}, {"message", warning.message}});
    if (warning.allowed) warnings.back()["allowed"] = to_string(*warning.allowed);
    if (plan.has_owners) warnings.back()["owner"] = warning.owner;
  }
  return stored::dump(stored::version::saved_plan, std::move(json)) + "\n";
}

Result<SavedPlan> decode_saved_plan(std::string_view data) {
  return stored::parse(stored::version::saved_plan, data, saved_plan_from);
}

}  // namespace topickeeper

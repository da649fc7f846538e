#include <algorithm>

#include "cluster/json.h"
#include "cluster/topic_name.h"
#include "planner/saved_plan.h"

// The names below are a stored format: renaming a field needs a new format version.
namespace topickeeper {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CreateTopic, topic, partitions, replication_factor, assignment,
                                   config)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AddPartitions, topic, identity, existing, count, added)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ConfigChange, key, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(AlterConfig, resource, identity, changes, expected)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reassign, topic, identity, moves, resumed, moved, postponed,
                                   bytes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CancelMoves, topic, partitions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeleteTopic, topic, identity, partitions, even_if_nonempty,
                                   even_if_in_use, note)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PutRecord, resource, from, to)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Claim, resource, owner, identity, previous, of)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Release, resource, owner, previous)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Restoration, config, record)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RestoreThrottles, resource, writes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Throttle, bytes_per_second, shared)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Load, replicas, leaders)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BrokerLoad, broker, rack, live, before, after)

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
  Location where{nullptr, json.at("line"), json.at("column")};
  if (const std::string file = json.at("file"); !file.empty())
    where.file = std::make_shared<SourceFile>(SourceFile{file, ""});
  return {json.at("resource"), rule_from(json.at("rule")), json.at("message"), json.at("hint"),
          where};
}

// A plan that has been edited by hand gets no more than the planner could have given it.
void check_could_be_planned(const Action& action, const Action* previous) {
  const auto [kind, name] = resource_of(action);
  const auto* reassign = std::get_if<Reassign>(&action);
  const auto* claim = std::get_if<Claim>(&action);
  const bool internal = kind == ResourceKind::topic && is_internal_topic(name) && !reassign &&
                        !std::holds_alternative<RestoreThrottles>(action);
  const auto empties = [](const Move& move) { return move.to.empty(); };
  const bool sound = (kind != ResourceKind::topic || (check_topic_name(name) && !internal)) &&
                     (!reassign || (std::ranges::none_of(reassign->moves, empties) &&
                                    std::ranges::none_of(reassign->moved, empties))) &&
                     (!claim || claim->of != Claim::Of::new_topic ||
                      (previous && resource_of(*previous).name == name));
  if (!sound)
    throw std::invalid_argument("it holds an action that is never planned: " + summarise(action));
}

SavedPlan saved_plan_from(const Json& json) {
  if (json.value("kind", "") != "plan")
    throw std::invalid_argument("it was not written by plan --out");
  SavedPlan saved{{json.at("cluster")}, json.at("topics"), json.at("records")};
  Plan& plan = saved.plan;
  for (const Json& entry : json.at("actions")) {
    Action action = action_from(entry);
    check_could_be_planned(action, plan.actions.empty() ? nullptr : &plan.actions.back());
    plan.actions.push_back(std::move(action));
  }
  for (const Json& entry : json.at("refusals")) plan.refusals.push_back(refusal_from(entry));
  for (const Json& entry : json.at("warnings")) {
    Warning& warning =
        plan.warnings.emplace_back(Warning{entry.at("resource"), entry.at("message")});
    if (entry.contains("allowed")) warning.allowed = rule_from(entry.at("allowed"));
  }
  json.at("throttle").get_to(plan.throttle);
  json.at("loads").get_to(plan.loads);
  plan.busiest_broker_bytes = stored::optional_at<int64_t>(json, "busiest_broker_bytes");
  return saved;
}

}  // namespace

std::string encode(const SavedPlan& saved) {
  const Plan& plan = saved.plan;
  Json actions = Json::array();
  for (const Action& action : plan.actions) {
    actions.push_back(std::visit([](const auto& held) { return Json(held); }, action));
    actions.back()["type"] = std::visit(
        [](const auto& held) { return type_name(std::decay_t<decltype(held)>()); }, action);
  }
  Json refusals = Json::array();
  for (const auto& [resource, rule, message, hint, where] : plan.refusals) {
    refusals.push_back({{"resource", resource},
                        {"rule", to_string(rule)},
                        {"message", message},
                        {"hint", hint},
                        {"file", where.path()},
                        {"line", where.line},
                        {"column", where.column}});
  }
  Json warnings = Json::array();
  for (const Warning& warning : plan.warnings) {
    warnings.push_back({{"resource", warning.resource}, {"message", warning.message}});
    if (warning.allowed) warnings.back()["allowed"] = to_string(*warning.allowed);
  }
  return stored::dump({{"kind", "plan"},
                       {"cluster", plan.cluster_id},
                       {"actions", actions},
                       {"refusals", refusals},
                       {"warnings", warnings},
                       {"throttle", plan.throttle},
                       {"loads", plan.loads},
                       {"busiest_broker_bytes", plan.busiest_broker_bytes},
                       {"topics", saved.topics},
                       {"records", saved.records}}) +
         "\n";
}

Result<SavedPlan> decode_saved_plan(std::string_view data) {
  return stored::parse(data, saved_plan_from);
}

}  // namespace topickeeper

#include "report/json/plan.h"

#include <nlohmann/json.hpp>

#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

using Json = nlohmann::ordered_json;

std::string document(const Json& fields) {
  Json whole = {{"version", 1}};
  whole.update(fields);
  return whole.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json or_null(const std::optional<Located<int>>& value) {
  return value ? Json(value->value) : Json();
}

Json place(const Location& where) {
  return {{"file", where.file ? Json(where.path()) : Json()},
          {"line", where.line > 0 ? Json(where.line) : Json()},
          {"column", where.line > 0 ? Json(where.column) : Json()}};
}

// {"topic": "orders"}; the name is null for the cluster as a whole.
Json subject(const ResourceKey& resource) {
  if (const auto acl = acl_binding(resource)) {
    return {{"acl",
             {{"principal", acl->principal},
              {"type", acl->type},
              {"name", acl->name},
              {"pattern", acl->prefixed ? "prefixed" : "literal"},
              {"operation", acl->operation},
              {"permission", acl->allow ? "allow" : "deny"},
              {"host", acl->host}}}};
  }
  if (const auto quota = quota_entity(resource))
    return {{"quota", {{"user", or_null(quota->user)}, {"clientId", or_null(quota->client)}}}};
  Json named = Json::object();
  named[to_string(resource.kind)] = resource.name.empty() ? Json() : Json(resource.name);
  return named;
}

Json fields_of(const CreateTopic& create) {
  return {{"partitions", create.partitions == 0 ? Json() : Json(create.partitions)},
          {"replicationFactor",
           create.replication_factor == 0 ? Json() : Json(create.replication_factor)},
          {"assignment", create.assignment.empty() ? Json() : Json(create.assignment)},
          {"config", create.config}};
}

Json fields_of(const AddPartitions& add) {
  return {{"from", add.existing.size()},
          {"to", add.existing.size() + add.count},
          {"assignment", add.added.empty() ? Json() : Json(add.added)}};
}

Json fields_of(const AlterConfig& alter) {
  if (alter.resource.kind == ResourceKind::acl) return Json::object();
  Json changes = Json::array();
  for (const auto& [key, from, to] : alter.changes) {
    changes.push_back({{"key", key}, {"from", or_null(from)}, {"to", or_null(to)}});
  }
  return {{"changes", changes}};
}

Json fields_of(const Reassign& reassign) {
  Json moves = Json::array();
  for (const auto& [partition, from, to] : reassign.moves) {
    moves.push_back({{"partition", partition}, {"from", from}, {"to", to}});
  }
  Json fields = {{"moves", moves}};
  if (reassign.bytes) fields["bytes"] = *reassign.bytes;
  if (reassign.resumed) fields["resumed"] = true;
  return fields;
}

Json fields_of(const RestoreThrottles& restore) { return fields_of(restore.changes()); }

Json fields_of(const CancelMoves& cancel) { return {{"partitions", cancel.partitions}}; }

Json fields_of(const DeleteTopic& deletion) { return {{"reason", deletion.note}}; }

Json fields_of(const PutStoreEntry& put) {
  return {{"from", or_null(put.from)}, {"to", or_null(put.to)}};
}

Json fields_of(const Claim& claim) {
  return {{"owner", claim.owner}, {"intent", claim.kind == Claim::Kind::intent}};
}

Json fields_of(const Disown& disown) { return {{"owner", disown.owner}}; }

Json fields_of(const Outcome& outcome) {
  switch (outcome.kind) {
    case Outcome::Kind::done:
      return {{"result", "done"}, {"confirmed", true}};
    case Outcome::Kind::started:
      return {{"result", "done"}, {"confirmed", false}};
    case Outcome::Kind::unconfirmed:
    case Outcome::Kind::in_progress:
      return {{"result", "done"}, {"confirmed", false}, {"note", outcome.detail}};
    case Outcome::Kind::deferred:
      return {{"result", "skipped"}, {"note", outcome.detail}};
    case Outcome::Kind::failed:
      return {{"result", "failed"}, {"error", outcome.detail}};
    case Outcome::Kind::skipped:
      break;
  }
  return {{"result", "skipped"}, {"error", outcome.detail}};
}

Json list_of(const Diagnostics& diagnostics) {
  Json list = Json::array();
  for (const auto& [severity, where, message, hint] : diagnostics) {
    Json entry = {{"severity", to_string(severity)}, {"message", message}};
    entry.update(place(where));
    if (!hint.empty()) entry["hint"] = hint;
    list.push_back(std::move(entry));
  }
  return list;
}

void add_origin(Json& item, const Plan& plan, std::vector<Origin> Origins::*list, size_t index) {
  if (plan.origins)
    item["origin"] = ((*plan.origins).*list)[index] == Origin::branch ? "branch" : "existing";
}

Json refusals_of(const Plan& plan) {
  Json refusals = Json::array();
  for (const Refusal& refusal : plan.refusals) {
    Json entry = subject(refusal.resource);
    entry.update(
        {{"rule", to_string(refusal.rule)}, {"message", refusal.message}, {"hint", refusal.hint}});
    entry.update(place(refusal.where));
    add_origin(entry, plan, &Origins::refusals, refusals.size());
    refusals.push_back(std::move(entry));
  }
  return refusals;
}

Json warnings_of(const Plan& plan) {
  Json warnings = Json::array();
  for (const Warning& warning : plan.warnings) {
    Json entry = subject(warning.resource);
    entry["message"] = warning.message;
    if (warning.allowed) entry["allowed"] = to_string(*warning.allowed);
    add_origin(entry, plan, &Origins::warnings, warnings.size());
    warnings.push_back(std::move(entry));
  }
  return warnings;
}

template <typename Spec>
Json with_declaration(Json entry, const Spec& spec) {
  Json config = Json::object();
  for (const auto& [key, declared] : spec.config.values) config[key] = declared.value;
  entry.update({{"config", config}, {"file", spec.where.path()}, {"line", spec.where.line}});
  if (spec.presence != Presence::present) {
    entry["state"] = spec.presence == Presence::absent ? "absent" : "unmanaged";
  }
  return entry;
}

}  // namespace

std::string validation_json(const Desired& desired, const Diagnostics& diagnostics,
                            const Plan& checked) {
  Json topics = Json::array();
  for (const TopicSpec& spec : desired.topics) {
    topics.push_back(with_declaration({{"name", spec.name},
                                       {"partitions", or_null(spec.partitions)},
                                       {"replicationFactor", or_null(spec.replication_factor)}},
                                      spec));
  }
  Json fields = {{"topics", topics}, {"diagnostics", list_of(diagnostics)}};
  for (const EntitySpec& spec : desired.entities) {
    Json entity = with_declaration(subject(spec.resource), spec);
    if (spec.resource.kind == ResourceKind::acl) entity.erase("config");
    fields["entities"].push_back(std::move(entity));
  }
  if (!checked.refusals.empty()) fields["refusals"] = refusals_of(checked);
  if (!checked.warnings.empty()) fields["warnings"] = warnings_of(checked);
  return document(fields);
}

std::string diagnostics_json(const Diagnostics& diagnostics) {
  return document({{"diagnostics", list_of(diagnostics)}});
}

std::string plan_json(const Plan& plan, std::span<const Outcome> outcomes) {
  Json actions = Json::array();
  for (const ResourceChange& change : plan.changes) {
    for (const Action& action : change.actions) {
      Json entry = {{"type", type_name(action)}};
      entry.update(subject(resource_of(action)));
      entry.update(std::visit([](const auto& held) { return fields_of(held); }, action));
      if (!outcomes.empty()) entry.update(fields_of(outcomes[actions.size()]));
      add_origin(entry, plan, &Origins::actions, actions.size());
      actions.push_back(std::move(entry));
    }
  }
  const Json id = plan.cluster_id.empty() ? Json() : Json(plan.cluster_id);
  Json fields = {{"cluster", {{"id", id}}},
                 {"actions", actions},
                 {"refusals", refusals_of(plan)},
                 {"warnings", warnings_of(plan)}};
  if (plan.origins) fields["removed"] = plan.origins->undeclared_topics;
  for (const ResourceKey& resource :
       plan.origins ? plan.origins->undeclared_others : std::vector<ResourceKey>())
    fields["left"].push_back(subject(resource));
  if (plan.snapshot_age) fields["snapshot"] = {{"ageSeconds", plan.snapshot_age->count() / 1000}};
  if (!plan.orphans.empty()) fields["orphans"] = plan.orphans;
  if (const auto seconds = plan.copy_seconds()) fields["copySeconds"] = *seconds;
  for (const BrokerLoad& load : plan.loads) {
    fields["brokers"].push_back(
        {{"id", load.broker},
         {"replicas", {{"from", load.before.replicas}, {"to", load.after.replicas}}},
         {"leaders", {{"from", load.before.leaders}, {"to", load.after.leaders}}}});
  }
  return document(fields);
}

}  // namespace topickeeper

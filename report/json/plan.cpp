#include "report/json/plan.h"

#include <array>

#include "cluster/resources/entities.h"
#include "cluster/resources/scram_user.h"
#include "report/json/acl.h"
#include "report/json/brokers.h"
#include "report/json/document.h"

namespace topickeeper {
namespace {

OutputJson count_or_null(const std::optional<Located<int>>& value) {
  return value ? OutputJson(value->value) : OutputJson();
}

OutputJson location_fields(const Location& where) {
  return {{"file", where.file ? OutputJson(where.path()) : OutputJson()},
          {"line", where.line > 0 ? OutputJson(where.line) : OutputJson()},
          {"column", where.line > 0 ? OutputJson(where.column) : OutputJson()}};
}

// For example {"topic": "orders"}. The name is null for the cluster as a whole.
OutputJson resource_fields(const ResourceKey& resource) {
  if (const auto acl = acl_binding(resource)) return {{"acl", acl_fields(*acl)}};
  if (const auto quota = quota_entity(resource)) {
    OutputJson entity = {{"user", value_or_null(quota->user)},
                         {"clientId", value_or_null(quota->client)}};
    if (quota->ip) entity["ip"] = *quota->ip;
    return {{"quota", entity}};
  }
  if (const auto user = scram_user(resource))
    return {{"scramUser", {{"name", user->name}, {"mechanism", user->mechanism}}}};
  OutputJson named = OutputJson::object();
  named[to_string(resource.kind)] = string_or_null(resource.name);
  return named;
}

OutputJson fields_of(const CreateTopic& create) {
  return {{"partitions", create.partitions == 0 ? OutputJson() : OutputJson(create.partitions)},
          {"replicationFactor",
           create.replication_factor == 0 ? OutputJson() : OutputJson(create.replication_factor)},
          {"assignment", create.assignment.empty() ? OutputJson() : OutputJson(create.assignment)},
          {"config", create.config}};
}

OutputJson fields_of(const AddPartitions& add) {
  return {{"from", add.existing.size()},
          {"to", add.existing.size() + add.count},
          {"assignment", add.added.empty() ? OutputJson() : OutputJson(add.added)}};
}

OutputJson change_list(const std::vector<ConfigChange>& changes) {
  OutputJson list = OutputJson::array();
  for (const auto& [key, from, to] : changes)
    list.push_back({{"key", key}, {"from", value_or_null(from)}, {"to", value_or_null(to)}});
  return list;
}

OutputJson fields_of(const AlterConfig& alter) {
  if (!has_config_keys(alter.resource.kind)) return OutputJson::object();
  return {{"changes", change_list(alter.changes)}};
}

OutputJson fields_of(const WritePassword& write) {
  return {{"passwordSecret", write.secret}, {"changes", change_list({write.version})}};
}

OutputJson fields_of(const Reassign& reassign) {
  OutputJson moves = OutputJson::array();
  for (const auto& [partition, from, to] : reassign.moves) {
    moves.push_back({{"partition", partition}, {"from", from}, {"to", to}});
  }
  OutputJson fields = {{"moves", moves}};
  if (reassign.bytes) fields["bytes"] = *reassign.bytes;
  if (reassign.resumed) fields["resumed"] = true;
  return fields;
}

OutputJson fields_of(const RestoreThrottles& restore) { return fields_of(restore.changes()); }

OutputJson fields_of(const CancelMoves& cancel) { return {{"partitions", cancel.partitions}}; }

OutputJson fields_of(const ElectLeaders& elect) { return {{"partitions", elect.partitions}}; }

OutputJson fields_of(const DeleteTopic& deletion) { return {{"reason", deletion.note}}; }

OutputJson fields_of(const PutStoreEntry& put) {
  return {{"from", value_or_null(put.from)}, {"to", value_or_null(put.to)}};
}

OutputJson fields_of(const Claim& claim) {
  return {{"owner", claim.owner}, {"intent", claim.kind == Claim::Kind::intent}};
}

OutputJson fields_of(const Disown& disown) { return {{"owner", disown.owner}}; }

OutputJson fields_of(const Outcome& outcome) {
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

OutputJson partition_results(std::span<const PartitionOutcome> partitions) {
  constexpr auto names = std::to_array<const char*>({"moved", "moving", "not-started", "failed"});
  OutputJson list = OutputJson::array();
  for (const auto& [partition, kind, problem] : partitions) {
    OutputJson entry = {{"partition", partition}, {"result", names.at(static_cast<size_t>(kind))}};
    if (problem) entry[kind == PartitionOutcome::Kind::failed ? "error" : "note"] = *problem;
    list.push_back(std::move(entry));
  }
  return list;
}

void add_outcome(OutputJson& action, const Outcome& outcome) {
  action.update(fields_of(outcome));
  if (!outcome.partitions.empty()) action["partitions"] = partition_results(outcome.partitions);
}

OutputJson diagnostic_list(const Diagnostics& diagnostics) {
  OutputJson list = OutputJson::array();
  for (const auto& [severity, where, message, hint] : diagnostics) {
    OutputJson entry = {{"severity", to_string(severity)}, {"message", message}};
    entry.update(location_fields(where));
    if (!hint.empty()) entry["hint"] = hint;
    list.push_back(std::move(entry));
  }
  return list;
}

void add_origin(OutputJson& item, const Plan& plan, std::vector<Origin> Origins::*list,
                size_t index) {
  if (plan.origins)
    item["origin"] = ((*plan.origins).*list)[index] == Origin::branch ? "branch" : "existing";
}

void add_owner(OutputJson& item, const Plan& plan, const std::string& owner) {
  if (plan.has_owners) item.emplace("owner", string_or_null(owner));
}

OutputJson refusal_list(const Plan& plan) {
  OutputJson refusals = OutputJson::array();
  for (const Refusal& refusal : plan.refusals) {
    OutputJson entry = resource_fields(refusal.resource);
    entry.update(
        {{"rule", to_string(refusal.rule)}, {"message", refusal.message}, {"hint", refusal.hint}});
    entry.update(location_fields(refusal.where));
    add_owner(entry, plan, refusal.owner);
    add_origin(entry, plan, &Origins::refusals, refusals.size());
    refusals.push_back(std::move(entry));
  }
  return refusals;
}

OutputJson warning_list(const Plan& plan) {
  OutputJson warnings = OutputJson::array();
  for (const Warning& warning : plan.warnings) {
    OutputJson entry = resource_fields(warning.resource);
    entry["message"] = warning.message;
    if (warning.allowed) entry["allowed"] = to_string(*warning.allowed);
    add_owner(entry, plan, warning.owner);
    add_origin(entry, plan, &Origins::warnings, warnings.size());
    warnings.push_back(std::move(entry));
  }
  return warnings;
}

OutputJson action_list(const Plan& plan, std::span<const Outcome> outcomes) {
  OutputJson actions = OutputJson::array();
  for (const ResourceChange& change : plan.changes) {
    for (const Action& action : change.actions) {
      OutputJson entry = {{"type", type_name(action)}};
      entry.update(resource_fields(change.resource));
      entry.update(std::visit([](const auto& held) { return fields_of(held); }, action));
      if (!outcomes.empty()) add_outcome(entry, outcomes[actions.size()]);
      add_owner(entry, plan, change.owner);
      add_origin(entry, plan, &Origins::actions, actions.size());
      actions.push_back(std::move(entry));
    }
  }
  return actions;
}

OutputJson owner_fields(const Plan& plan) {
  OutputJson fields = {{"unmanaged", OutputJson::array()}, {"diagnostics", OutputJson::array()}};
  for (const auto& [resource, owner] : plan.unmanaged) {
    fields["unmanaged"].push_back(resource_fields(resource));
    fields["unmanaged"].back()["owner"] = owner;
  }
  for (const auto& [owner, errors] : plan.stopped_owners) {
    for (OutputJson& error : diagnostic_list(errors)) {
      error["owner"] = owner;
      fields["diagnostics"].push_back(std::move(error));
    }
  }
  return fields;
}

template <typename Spec>
OutputJson with_declaration(OutputJson entry, const Spec& spec) {
  OutputJson config = OutputJson::object();
  for (const auto& [key, declared] : spec.config.values) config[key] = declared.value;
  entry.update({{"config", config}, {"file", spec.where.path()}, {"line", spec.where.line}});
  if (!spec.owner.empty()) entry["owner"] = spec.owner;
  if (spec.presence != Presence::present) {
    entry["state"] = spec.presence == Presence::absent ? "absent" : "unmanaged";
  }
  return entry;
}

}  // namespace

std::string validation_json(const Desired& desired, const Diagnostics& diagnostics,
                            const Plan& findings) {
  OutputJson topics = OutputJson::array();
  for (const TopicSpec& spec : desired.topics) {
    topics.push_back(
        with_declaration({{"name", spec.name},
                          {"partitions", count_or_null(spec.partitions)},
                          {"replicationFactor", count_or_null(spec.replication_factor)}},
                         spec));
  }
  OutputJson fields = {{"topics", topics}, {"diagnostics", diagnostic_list(diagnostics)}};
  for (const EntitySpec& spec : desired.entities) {
    OutputJson entity = with_declaration(resource_fields(spec.resource), spec);
    if (spec.resource.kind == ResourceKind::acl) entity.erase("config");
    fields["entities"].push_back(std::move(entity));
  }
  if (!findings.refusals.empty()) fields["refusals"] = refusal_list(findings);
  if (!findings.warnings.empty()) fields["warnings"] = warning_list(findings);
  return json_document(fields);
}

std::string diagnostics_json(const Diagnostics& diagnostics) {
  return json_document({{"diagnostics", diagnostic_list(diagnostics)}});
}

std::string plan_json(const Plan& plan, std::span<const Outcome> outcomes) {
  OutputJson fields = {{"cluster", {{"id", string_or_null(plan.cluster_id)}}},
                       {"actions", action_list(plan, outcomes)},
                       {"refusals", refusal_list(plan)},
                       {"warnings", warning_list(plan)}};
  if (plan.has_owners) fields.update(owner_fields(plan));
  if (!plan.settings_changes.empty())
    fields["settingsChanges"] = change_list(plan.settings_changes);
  if (plan.origins) fields["removed"] = plan.origins->undeclared_topics;
  for (const ResourceKey& resource :
       plan.origins ? plan.origins->undeclared_others : std::vector<ResourceKey>())
    fields["left"].push_back(resource_fields(resource));
  if (plan.snapshot_age) fields["snapshot"] = {{"ageSeconds", plan.snapshot_age->count() / 1000}};
  if (!plan.orphans.empty()) fields["orphans"] = plan.orphans;
  if (const auto seconds = plan.copy_seconds()) fields["copySeconds"] = *seconds;
  for (const BrokerLoad& load : plan.loads) fields["brokers"].push_back(load_fields(load));
  return json_document(fields);
}

}  // namespace topickeeper

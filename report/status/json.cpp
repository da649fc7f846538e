#include "report/status/json.h"

#include "base/lookup.h"
#include "report/json/brokers.h"
#include "report/json/document.h"
#include "report/json/plan.h"
#include "report/listing/pauses.h"

namespace topickeeper {
namespace {

OutputJson time_or_null(const std::optional<WallTime>& time) {
  return time ? OutputJson(utc_timestamp(*time)) : OutputJson();
}

OutputJson with_field_if_set(OutputJson item, const char* name, const std::string& value) {
  if (!value.empty()) item[name] = value;
  return item;
}

OutputJson status_item(const Drift& drift) {
  return with_field_if_set({{to_string(drift.resource.kind), drift.resource.name},
                            {"state", to_string(drift.state)},
                            {"detail", drift.detail},
                            {"until", time_or_null(drift.until)}},
                           "owner", drift.owner);
}

OutputJson status_item(const RecentChange& change) {
  const OutputJson item = {{"at", utc_timestamp(change.at)},
                           {"type", change.type},
                           {to_string(change.resource.kind), change.resource.name},
                           {"summary", change.summary},
                           {"values", change.values},
                           {"result", to_string(change.result)},
                           {"detail", string_or_null(change.detail)},
                           {"cause", change.cause},
                           {"revision", change.revision}};
  return with_field_if_set(with_field_if_set(item, "owner", change.owner), "author", change.author);
}

OutputJson status_item(const OwnerStatus& owner) {
  return {{"name", owner.name},
          {"sync", to_string(owner.sync)},
          {"leader", owner.is_leased},
          {"revision", string_or_null(owner.revision)},
          {"appliedRevision", string_or_null(owner.applied_revision)},
          {"error", value_or_null(owner.problem)},
          {"declaredTopics", owner.declared_topics},
          {"drifted", owner.drifted},
          {"refused", owner.refused},
          {"unmanaged", owner.unmanaged}};
}

OutputJson status_item(const BrokerStatus& broker) {
  OutputJson fields = load_fields(broker.load);
  fields.update({{"rack", string_or_null(broker.load.rack)},
                 {"live", broker.load.live},
                 {"state", to_string(broker.state)},
                 {"currentLeaders", value_or_null(broker.current_leaders)}});
  return fields;
}

OutputJson status_item(const HealthReport* health) {
  const HealthReport unchecked{.error = "not yet checked"};
  const HealthReport& report = health ? *health : unchecked;
  OutputJson fields = health_fields(report.findings);
  if (report.error) fields["healthy"] = nullptr;
  fields.update({{"checkedAt", health ? time_or_null(report.at) : OutputJson()},
                 {"error", value_or_null(report.error)}});
  return fields;
}

OutputJson status_item(const Progress& moves) {
  return {{"partitions", moves.partitions},
          {"done", moves.partitions_done},
          {"bytes", value_or_null(moves.bytes)},
          {"bytesDone", moves.bytes ? OutputJson(moves.bytes_done) : OutputJson()},
          {"bytesPerSecond", value_or_null(moves.bytes_per_second)},
          {"secondsLeft", value_or_null(seconds_left(moves))},
          {"notice", value_or_null(moves.notice)}};
}

OutputJson status_items(const auto& items) {
  return transformed(items, [](const auto& item) { return status_item(item); });
}

}  // namespace

std::string status_json(const DaemonStatus& status, std::span<const RecentChange> changes) {
  // Refusals and warnings come from the JSON of a plan, so that their format is always the same.
  OutputJson plan = OutputJson::parse(plan_json({.refusals = status.refusals,
                                                 .warnings = status.warnings,
                                                 .has_owners = !status.owners.empty(),
                                                 .unmanaged = status.unmanaged}));
  const OutputJson whole = {{"sync", to_string(status.sync)},
                            {"ready", status.ready},
                            {"leader", status.leader},
                            {"dryRun", status.dry_run},
                            {"owner", string_or_null(status.owner)},
                            {"cluster",
                             {{"id", string_or_null(status.cluster_id)},
                              {"name", string_or_null(status.cluster_name)},
                              {"error", value_or_null(status.cluster_problem)}}},
                            {"revision",
                             {{"id", string_or_null(status.revision)},
                              {"title", string_or_null(status.revision_title)},
                              {"error", value_or_null(status.source_problem)}}},
                            {"appliedRevision", string_or_null(status.applied_revision)},
                            {"election", {{"error", value_or_null(status.election_problem)}}},
                            {"lastSuccess", time_or_null(status.last_success)},
                            {"declaredTopics", status.declared_topics},
                            {"drift", status_items(status.drift)},
                            {"refusals", std::move(plan["refusals"])},
                            {"warnings", std::move(plan["warnings"])},
                            {"owners", status_items(status.owners)},
                            {"unmanaged", plan.value("unmanaged", OutputJson::array())},
                            {"pauses", OutputJson::parse(pauses_json(status.pauses))["pauses"]},
                            {"changes", status_items(changes)},
                            {"moves", status_item(status.moves)},
                            {"brokers", status_items(broker_statuses(status))},
                            {"health", status_item(status.health.get())},
                            {"rebalance", {{"note", value_or_null(status.rebalance_note)}}}};
  return json_document(whole);
}

}  // namespace topickeeper

#include "report/status/json.h"

#include <nlohmann/json.hpp>

#include "report/json/plan.h"

namespace topickeeper {
namespace {

using StatusJson = nlohmann::ordered_json;

StatusJson text_or_null(const std::string& text) {
  return text.empty() ? StatusJson() : StatusJson(text);
}

StatusJson problem_or_null(const std::optional<std::string>& problem) {
  return problem ? StatusJson(*problem) : StatusJson();
}

StatusJson time_or_null(const std::optional<WallTime>& time) {
  return time ? StatusJson(utc_timestamp(*time)) : StatusJson();
}

StatusJson status_item(const Drift& drift) {
  return {{to_string(drift.resource.kind), drift.resource.name},
          {"state", to_string(drift.state)},
          {"detail", drift.detail},
          {"until", time_or_null(drift.until)}};
}

StatusJson status_item(const RecentChange& change) {
  return {{"at", utc_timestamp(change.at)},
          {"type", change.type},
          {to_string(change.resource.kind), change.resource.name},
          {"summary", change.summary},
          {"values", change.values},
          {"result", to_string(change.result)},
          {"detail", text_or_null(change.detail)},
          {"cause", change.cause},
          {"revision", change.revision}};
}

StatusJson status_item(const BrokerLoad& load) {
  return {{"id", load.broker},
          {"rack", text_or_null(load.rack)},
          {"live", load.live},
          {"replicas", {{"from", load.before.replicas}, {"to", load.after.replicas}}},
          {"leaders", {{"from", load.before.leaders}, {"to", load.after.leaders}}}};
}

StatusJson status_items(const auto& items) {
  StatusJson list = StatusJson::array();
  for (const auto& item : items) list.push_back(status_item(item));
  return list;
}

}  // namespace

std::string status_json(const DaemonStatus& status, std::span<const RecentChange> changes) {
  // Refusals and warnings come from the JSON of a plan, so that their format is always the same.
  StatusJson plan =
      StatusJson::parse(plan_json({.refusals = status.refusals, .warnings = status.warnings}));
  const StatusJson whole = {
      {"version", 1},
      {"sync", to_string(status.sync)},
      {"ready", status.ready},
      {"leader", status.leader},
      {"dryRun", status.dry_run},
      {"owner", text_or_null(status.owner)},
      {"cluster",
       {{"id", text_or_null(status.cluster_id)},
        {"error", problem_or_null(status.cluster_problem)}}},
      {"revision",
       {{"id", text_or_null(status.revision)},
        {"title", text_or_null(status.revision_title)},
        {"error", problem_or_null(status.source_problem)}}},
      {"election", {{"error", problem_or_null(status.election_problem)}}},
      {"lastSuccess", time_or_null(status.last_success)},
      {"declaredTopics", status.declared_topics},
      {"drift", status_items(status.drift)},
      {"refusals", std::move(plan["refusals"])},
      {"warnings", std::move(plan["warnings"])},
      {"changes", status_items(changes)},
      {"moves", {{"partitions", status.moves.partitions}, {"done", status.moves.partitions_done}}},
      {"brokers", status_items(status.brokers)}};
  return whole.dump(2, ' ', false, StatusJson::error_handler_t::replace) + "\n";
}

}  // namespace topickeeper

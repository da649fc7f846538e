#include "reconciler/server/metrics.h"

#include <algorithm>

#include <prometheus/text_serializer.h>

#include "report/status/text.h"

namespace topickeeper {
namespace {

template <typename... Kinds>
std::vector<std::string_view> action_type_names(std::type_identity<std::variant<Kinds...>>) {
  return {type_name(Kinds())...};
}

prometheus::Family<prometheus::Counter>& add_counters(prometheus::Registry& registry,
                                                      const std::string& name,
                                                      const std::string& help) {
  return prometheus::BuildCounter().Name("topickeeper_" + name).Help(help).Register(registry);
}

prometheus::Histogram& add_durations(prometheus::Registry& registry) {
  const prometheus::Histogram::BucketBoundaries buckets = {0.005, 0.025, 0.1, 0.25, 1, 5, 30};
  return prometheus::BuildHistogram()
      .Name("topickeeper_reconcile_duration_seconds")
      .Help("Time taken by one pass of the loop.")
      .Register(registry)
      .Add({}, buckets);
}

prometheus::MetricFamily gauge_family(const std::string& name, auto value, const char* help,
                                      std::vector<prometheus::ClientMetric::Label> labels = {}) {
  prometheus::ClientMetric series;
  series.label = std::move(labels);
  series.gauge.value = static_cast<double>(value);
  return {"topickeeper_" + name, help, prometheus::MetricType::Gauge, {series}};
}

std::vector<prometheus::MetricFamily> status_gauges(const DaemonStatus& status) {
  const auto drifted = [&](Drift::State state) {
    return std::ranges::count(status.drift, state, &Drift::state);
  };
  std::set<ResourceKey> refused;
  for (const Refusal& refusal : status.refusals) refused.insert(refusal.resource);
  const auto last_success = status.last_success.value_or(WallTime()).time_since_epoch();
  return {
      gauge_family("declared_topics", status.declared_topics, "Topics in the manifests."),
      gauge_family("drifted_topics", status.drift.size(),
                   "Topics that differ from their manifest and are not yet put right."),
      gauge_family("refused_topics", refused.size(), "Topics held back by a safety rule."),
      gauge_family("conflicting_topics", drifted(Drift::State::conflict),
                   "Drifted topics that something else keeps changing back."),
      gauge_family("failing_topics", drifted(Drift::State::failing),
                   "Drifted topics whose last change failed."),
      gauge_family("paused_topics", drifted(Drift::State::paused),
                   "Drifted topics that are paused."),
      gauge_family("delete_pending_topics", drifted(Drift::State::delete_pending),
                   "Topics that will be deleted once deleteAfter has passed."),
      gauge_family("moving_partitions", status.moves.partitions - status.moves.partitions_done,
                   "Partitions that moves under way have yet to finish."),
      gauge_family("last_success_timestamp_seconds",
                   std::chrono::duration<double>(last_success).count(),
                   "When a pass last ended with no error; 0 before the first."),
      gauge_family("revision_info", 1, "The revision in force.", {{"revision", status.revision}}),
      gauge_family("source_healthy", !status.source_problem,
                   "0 while the newest manifests cannot be fetched or are invalid."),
      gauge_family("cluster_healthy", !status.cluster_problem,
                   "0 while the cluster cannot be read."),
      gauge_family("leader", status.leader, "1 on the replica that may write."),
      gauge_family("dry_run", status.dry_run, "1 if the daemon only reports."),
  };
}

}  // namespace

Metrics::Metrics(std::string version)
    : version_(std::move(version)),
      reconciles_(add_counters(registry_, "reconciles_total", "Passes of the loop.")),
      actions_(add_counters(registry_, "actions_total", "Actions that have ended.")),
      webhooks_(add_counters(registry_, "webhooks_total", "Calls of the webhook.")),
      durations_(add_durations(registry_)) {
  // Prometheus's increase() misses a series' first value, so every series starts at 0.
  for (const char* result : {"success", "error"}) reconciles_.Add({{"result", result}});
  for (const char* result : {"accepted", "rejected"}) webhooks_.Add({{"result", result}});
  for (const std::string_view type : action_type_names(std::type_identity<Action>())) {
    for (const std::string_view result : result_names)
      actions_.Add({{"type", std::string(type)}, {"result", std::string(result)}});
  }
}

void Metrics::count_reconcile(double seconds, bool succeeded) {
  reconciles_.Add({{"result", succeeded ? "success" : "error"}}).Increment();
  durations_.Observe(seconds);
}

void Metrics::count_action(const Action& action, const Outcome& outcome) {
  const std::string type(type_name(action));
  actions_.Add({{"type", type}, {"result", std::string(to_string(result_of(outcome)))}})
      .Increment();
}

void Metrics::count_webhook(bool accepted) {
  webhooks_.Add({{"result", accepted ? "accepted" : "rejected"}}).Increment();
}

std::string Metrics::render(const DaemonStatus& status) const {
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  std::ranges::move(status_gauges(status), std::back_inserter(families));
  families.push_back(
      gauge_family("build_info", 1, "The version of topickeeper.", {{"version", version_}}));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace topickeeper

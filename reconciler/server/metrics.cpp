#include "reconciler/server/metrics.h"

#include <algorithm>
#include <functional>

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

using Labels = std::vector<prometheus::ClientMetric::Label>;

prometheus::MetricFamily empty_gauge_family(const std::string& name, const char* help) {
  return {"topickeeper_" + name, help, prometheus::MetricType::Gauge, {}};
}

void add_series(prometheus::MetricFamily& family, auto value, Labels labels) {
  prometheus::ClientMetric& series = family.metric.emplace_back();
  series.label = std::move(labels);
  series.gauge.value = static_cast<double>(value);
}

prometheus::MetricFamily gauge_family(const std::string& name, auto value, const char* help,
                                      Labels labels = {}) {
  prometheus::MetricFamily family = empty_gauge_family(name, help);
  add_series(family, value, std::move(labels));
  return family;
}

prometheus::MetricFamily finding_gauges(const HealthReport& health) {
  auto family = empty_gauge_family("health_findings", "What topickeeper check would find.");
  for (const std::string_view check : health_check_names) {
    for (const Severity severity : {Severity::error, Severity::warning}) {
      const auto count = std::ranges::count_if(health.findings, [&](const Finding& finding) {
        return to_string(finding.check) == check && finding.severity == severity;
      });
      add_series(family, count,
                 {{"check", std::string(check)}, {"severity", std::string(to_string(severity))}});
    }
  }
  return family;
}

// A figure that is unknown has no series.
std::vector<prometheus::MetricFamily> health_gauges(const HealthReport& health) {
  const auto by_broker = [&](const std::string& name, const char* help, auto figure_of) {
    prometheus::MetricFamily family = empty_gauge_family("broker_" + name, help);
    for (const BrokerSummary& broker : health.brokers) {
      if (const std::optional<int64_t> figure = std::invoke(figure_of, broker))
        add_series(family, *figure, {{"broker", std::to_string(broker.id)}, {"rack", broker.rack}});
    }
    return family;
  };
  const auto is_up = [](const BrokerSummary& broker) {
    return broker.state == BrokerState::down ? 0 : 1;
  };
  return {
      gauge_family("kafka_healthy", is_healthy(health.findings),
                   "0 while topickeeper check would find an error."),
      finding_gauges(health),
      gauge_family("max_disk_use", health.max_disk_use, "The setting maxDiskUse, from 0 to 1."),
      by_broker("up", "0 for a broker that is known and down.", is_up),
      by_broker("replicas", "Replicas assigned to the broker.", &BrokerSummary::replicas),
      by_broker("leaders", "Partitions that the broker leads now.", &BrokerSummary::leaders),
      by_broker("preferred_leaders", "Partitions whose first replica it is.",
                &BrokerSummary::preferred_leaders),
      by_broker("bytes", "Bytes in the broker's replicas.", &BrokerSummary::bytes),
      by_broker("capacity_bytes", "The size of the broker's disks.", &BrokerSummary::capacity),
  };
}

std::vector<prometheus::MetricFamily> owner_gauges(const DaemonStatus& status) {
  const auto by_owner = [&](const std::string& name, const char* help, auto figure_of) {
    prometheus::MetricFamily family = empty_gauge_family("owner_" + name, help);
    for (const OwnerStatus& owner : status.owners)
      add_series(family, std::invoke(figure_of, owner), {{"owner", owner.name}});
    return family;
  };
  return {
      by_owner("in_sync", "1 while the cluster matches the owner's newest manifests.",
               [](const OwnerStatus& owner) { return owner.sync == SyncState::in_sync; }),
      by_owner("source_healthy", "0 while the owner's newest manifests have errors.",
               [](const OwnerStatus& owner) { return !owner.problem; }),
      by_owner("leader", "1 on the replica that acts for the owner.", &OwnerStatus::is_leased),
      by_owner("declared_topics", "Topics in the owner's manifests.",
               &OwnerStatus::declared_topics),
      by_owner("drifted_resources", "Resources that differ from the owner's manifests.",
               &OwnerStatus::drifted),
      by_owner("refused_resources", "The owner's resources held back by a safety rule.",
               &OwnerStatus::refused),
      by_owner("unmanaged_resources", "Undeclared topics and ACLs inside the owner's boundary.",
               &OwnerStatus::unmanaged),
  };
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
      gauge_family("cluster_info", 1, "The cluster that the daemon keeps.",
                   {{"name", status.cluster_name}, {"id", status.cluster_id}}),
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
      owner_changes_(
          add_counters(registry_, "owner_changes_total",
                       "Actions that have ended, except those that only record an owner.")),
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

void Metrics::count_owner_change(const std::string& owner, ChangeResult result) {
  owner_changes_.Add({{"owner", owner}, {"result", std::string(to_string(result))}}).Increment();
}

void Metrics::count_webhook(bool accepted) {
  webhooks_.Add({{"result", accepted ? "accepted" : "rejected"}}).Increment();
}

std::string Metrics::render(const DaemonStatus& status) const {
  for (const OwnerStatus& owner : status.owners) {
    for (const std::string_view result : result_names)
      owner_changes_.Add({{"owner", owner.name}, {"result", std::string(result)}});
  }
  std::vector<prometheus::MetricFamily> families = registry_.Collect();
  std::ranges::move(status_gauges(status), std::back_inserter(families));
  if (!status.owners.empty()) std::ranges::move(owner_gauges(status), std::back_inserter(families));
  if (is_healthy(status).has_value())
    std::ranges::move(health_gauges(*status.health), std::back_inserter(families));
  families.push_back(
      gauge_family("build_info", 1, "The version of topickeeper.", {{"version", version_}}));
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace topickeeper

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {

Objections invalid_config(const TopicDiff& diff, const RuleContext& context) {
  if (context.state.abilities.validates_configs) return {};
  if (!diff.creates && diff.config_changes.empty()) return {};
  Objections objections;
  for (const auto& [key, error] :
       check_unvalidated_write(diff.live ? diff.live->config : ConfigMap(), diff.config,
                               context.options.settings.zookeeper_kafka())) {
    objections.push_back({fmt::format("'{}': {}", diff.spec.name, error.message), error.hint,
                          diff.where_config(key)});
  }
  return objections;
}

Objections min_isr(const TopicDiff& diff, const RuleContext& context) {
  if (!diff.changes_anything() || !diff.replication_factor) return {};
  const int64_t required = context.state.min_in_sync(diff.config);
  const int fewest = diff.live ? std::ranges::min(diff.replica_counts()) : *diff.replication_factor;
  if (required <= fewest) return {};
  return {{fmt::format("'{}' would have min.insync.replicas {} with a replication factor of {}, "
                       "which acks=all writes can never meet",
                       diff.spec.name, required, fewest),
           "lower min.insync.replicas or raise replicationFactor",
           diff.where_config("min.insync.replicas")}};
}

}  // namespace topickeeper::checks


#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

std::optional<std::string> check_bounds(const std::string& key, const std::string& value,
                                        const ConfigBounds& bounds) {
  const auto shown = [&](const std::string& raw) {
    return human_config_value(key, raw).value_or(raw);
  };
  const auto number = config_magnitude(key, value);
  if (number && bounds.max && number > config_magnitude(key, *bounds.max))
    return fmt::format("{} {} is above the max of {}", key, shown(value), shown(*bounds.max));
  if (number && bounds.min && number < config_magnitude(key, *bounds.min))
    return fmt::format("{} {} is below the min of {}", key, shown(value), shown(*bounds.min));
  return std::nullopt;
}

// A bound applies to the effective value, so a removal is checked against each known default.
std::set<std::string> values_after(const ResourceDiff& diff, const ConfigChange& change,
                                   const RuleContext& context) {
  if (change.to) return {*change.to};
  std::set<std::string> values;
  for (const BrokerId id : brokers_in(diff.topic.live->assignment)) {
    if (auto value = EffectiveConfig{diff.config_after, context.defaults_after}.on(id, change.key))
      values.insert(std::move(*value));
  }
  return values;
}

// The lowest replication factor after the change, if the plan changes it.
std::optional<int> new_replication_factor(const ResourceDiff& diff) {
  const TopicDiff& topic = diff.topic;
  if (diff.creates()) return topic.replication_factor;
  if (!topic.moves) return std::nullopt;
  const std::vector<int> counts = topic.replica_counts();
  if (std::ranges::equal(counts, topic.live->target_assignment(), {}, {}, count_of<Replicas>))
    return std::nullopt;
  return std::ranges::min(counts);
}

void check_policy(const Policy& limits, const ResourceDiff& diff, const RuleContext& context,
                  RuleViolations& violations) {
  const auto add = [&](std::string key, const std::string& why, Location where) {
    std::string message = fmt::format("{} breaks the policy: {}", diff.subject(), why);
    // Several policies may set the same limit. Print its text only once.
    if (std::ranges::count(violations, message, &RuleViolation::message) > 0) return;
    violations.push_back({std::move(message),
                          "change it, or list the topic under policy.exempt in topickeeper.yaml",
                          std::move(where), std::move(key)});
  };
  const TopicDiff& topic = diff.topic;
  if (diff.creates() && limits.name_pattern &&
      !limits.name_pattern->matches_whole(diff.resource.name))
    add("name", "its name does not match " + limits.name_pattern->text(), diff.where);
  if ((diff.creates() || topic.grows) && limits.max_partitions &&
      topic.partitions > limits.max_partitions) {
    add("partitions",
        fmt::format("{} partitions is above maxPartitions {}", *topic.partitions,
                    *limits.max_partitions),
        topic.where_partitions());
  }
  if (const auto factor = new_replication_factor(diff);
      factor && factor < limits.min_replication_factor) {
    add("replicationFactor",
        fmt::format("a replication factor of {} is below minReplicationFactor {}", *factor,
                    *limits.min_replication_factor),
        topic.where_replicas());
  }
  for (const ConfigChange& change :
       diff.creates() ? diff_configs({}, diff.config_after) : diff.config_changes) {
    const ConfigBounds* bounds = find_in(limits.config, change.key);
    if (!bounds) continue;
    for (const std::string& value : values_after(diff, change, context)) {
      if (const auto why = check_bounds(change.key, value, *bounds))
        add(change.key, *why, diff.where_config(change.key));
    }
  }
}

}  // namespace

// Only what is new or changed is checked, so a stricter policy does not block unrelated changes.
RuleViolations policy(const ResourceDiff& diff, const RuleContext& context) {
  RuleViolations violations;
  for (const Policy& limits : context.options.settings.policies) {
    if (diff.kind && !matches_any_glob(limits.exempt, diff.resource.name))
      check_policy(limits, diff, context, violations);
  }
  return violations;
}

}  // namespace topickeeper::checks


#include "base/shorten.h"
#include "base/text.h"
#include "planner/rules/checks.h"
#include "spec/owners/boundary.h"

namespace topickeeper::checks {
namespace {

// Every topic may break every limit, and the plan holds each message.
constexpr size_t max_violations_of_topic = 20;

std::optional<std::string> check_bounds(const std::string& key, const std::string& value,
                                        const ConfigBounds& bounds) {
  const auto shown = [&](const std::string& raw) {
    return human_config_value(key, raw).value_or(raw);
  };
  const auto is_value = [&](const std::string& one) { return same_config_value(key, one, value); };
  if (!bounds.one_of.empty() && std::ranges::none_of(bounds.one_of, is_value))
    return fmt::format("{} {} is not one of {}", key, shown(value),
                       join(transformed(bounds.one_of, shown), " or "));
  const auto number = config_magnitude(key, value);
  if (number && bounds.max && number > config_magnitude(key, *bounds.max))
    return fmt::format("{} {} is above the max of {}", key, shown(value), shown(*bounds.max));
  if (number && bounds.min && number < config_magnitude(key, *bounds.min))
    return fmt::format("{} {} is below the min of {}", key, shown(value), shown(*bounds.min));
  return std::nullopt;
}

// The known defaults for `key` on the brokers that the topic is on, or may be placed on.
std::set<std::string> inherited_values(const ResourceDiff& diff, const std::string& key,
                                       const RuleContext& context) {
  const TopicSpec& spec = *diff.topic.spec;
  std::vector<BrokerId> brokers =
      spec.brokers ? spec.brokers->value : keys_of(context.state.brokers);
  if (spec.assignment) brokers = brokers_in(spec.assignment->value);
  if (diff.topic.live) brokers = brokers_in(diff.topic.live->assignment);
  std::set<std::string> values;
  // Without a cluster the defaults are only assumed, which is no reason to refuse a new topic.
  if (diff.creates() && context.options.scope.basis != PlanBasis::live) return values;
  for (const BrokerId id : brokers) {
    if (auto value = EffectiveConfig{diff.config_after, context.defaults_after}.on(id, key))
      values.insert(std::move(*value));
  }
  return values;
}

// A bound applies to the effective value, so without an override each default is checked.
std::vector<std::string> check_config(const ResourceDiff& diff, const std::string& key,
                                      const ConfigBounds& bounds, const RuleContext& context) {
  const std::string* own = find_in(diff.config_after, key);
  if (!own && bounds.required) return {fmt::format("it must set {}", key)};
  std::vector<std::string> reasons;
  for (const std::string& value : own ? std::set{*own} : inherited_values(diff, key, context)) {
    if (const auto why = check_bounds(key, value, bounds))
      reasons.push_back(
          *why + (!own && diff.creates() ? ", and is the default that it would inherit" : ""));
  }
  return reasons;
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
    if (violations.size() == max_violations_of_topic) return;
    std::string message = fmt::format("{} breaks the policy: {}", diff.subject(), shortened(why));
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
  // Only a manifest can give a topic labels.
  for (const std::string& label : limits.required_labels) {
    if (diff.creates() && diff.where.file &&
        trim(value_in(topic.spec->labels, label).value_or("")).empty())
      add("labels." + label, fmt::format("it must have the label '{}'", label), diff.where);
  }
  for (const auto& [key, bounds] : limits.config) {
    if (!diff.creates() && !diff.changes_config(key)) continue;
    for (const std::string& why : check_config(diff, key, bounds, context))
      add(key, why, diff.where_config(key));
  }
}

}  // namespace

const std::pair<const std::string, Owner>* accountable_owner(const ResourceDiff& diff,
                                                             const Settings& settings) {
  const auto found = diff.owner.empty()
                         ? settings.owners.find(boundary_owner(diff.resource, settings))
                         : settings.owners.find(diff.owner);
  return found == settings.owners.end() ? nullptr : &*found;
}

// Only what is new or changed is checked, so a stricter policy does not block unrelated changes.
RuleViolations policy(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.kind) return {};
  RuleViolations violations;
  const auto check = [&](const Policy& limits) {
    if (!matches_any_glob(limits.exempt, diff.resource.name))
      check_policy(limits, diff, context, violations);
  };
  const Settings& settings = context.options.settings;
  std::ranges::for_each(settings.policies, check);
  if (const auto* owner = accountable_owner(diff, settings); owner && owner->second.policy)
    check(*owner->second.policy);
  return violations;
}

}  // namespace topickeeper::checks

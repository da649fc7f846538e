#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

std::string breach_of_bounds(const std::string& key, const std::string& value,
                             const ConfigBounds& bounds) {
  const auto shown = [&](const std::string& raw) {
    const std::string human = human_config_value(key, raw);
    return human.empty() ? raw : human;
  };
  const auto number = config_magnitude(key, value);
  if (number && bounds.max && number > config_magnitude(key, *bounds.max)) {
    return fmt::format("{} {} is above the max of {}", key, shown(value), shown(*bounds.max));
  }
  if (number && bounds.min && number < config_magnitude(key, *bounds.min)) {
    return fmt::format("{} {} is below the min of {}", key, shown(value), shown(*bounds.min));
  }
  return "";
}

}  // namespace

// Only what is new or changes is judged, so a stricter policy blocks no unrelated change.
Objections policy(const TopicDiff& diff, const RuleContext& context) {
  if (context.options.settings.policies.empty()) return {};
  const Policy& limits = context.options.settings.policies.front();
  const std::string& name = diff.spec.name;
  if (!diff.changes_anything() || matches_any_glob(limits.exempt, name)) return {};
  Objections objections;
  const auto object = [&](const std::string& why, Location where) {
    objections.push_back({fmt::format("'{}' breaks the policy: {}", name, why),
                          "change it, or list the topic under policy.exempt in topickeeper.yaml",
                          std::move(where)});
  };
  if (diff.creates && limits.name_pattern && !limits.name_pattern->matches_whole(name)) {
    object("its name does not match " + limits.name_pattern->text(), diff.spec.where);
  }
  if ((diff.creates || diff.grows) && limits.max_partitions &&
      diff.partitions > limits.max_partitions) {
    object(fmt::format("{} partitions is above maxPartitions {}", *diff.partitions,
                       *limits.max_partitions),
           diff.where_partitions());
  }
  const auto factor =
      diff.moves ? std::ranges::min(diff.replica_counts()) : diff.replication_factor;
  const bool new_factor =
      diff.creates ||
      (diff.moves && factor != uniform_replication_factor(diff.live->settled_assignment()));
  if (new_factor && factor && factor < limits.min_replication_factor) {
    object(fmt::format("a replication factor of {} is below minReplicationFactor {}", *factor,
                       *limits.min_replication_factor),
           diff.where_replicas());
  }
  for (const ConfigChange& change :
       diff.creates ? diff_configs({}, diff.config) : diff.config_changes) {
    const ConfigBounds* bounds = find_in(limits.config, change.key);
    const auto value = change.to ? change.to : value_in(context.state.defaults.config, change.key);
    if (!bounds || !value) continue;
    if (const std::string why = breach_of_bounds(change.key, *value, *bounds); !why.empty())
      object(why, diff.where_config(change.key));
  }
  return objections;
}

}  // namespace topickeeper::checks

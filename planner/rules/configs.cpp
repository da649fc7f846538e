#include "base/text.h"
#include "cluster/config/definitions.h"
#include "cluster/config/effective.h"
#include "cluster/resources/entities.h"
#include "planner/resources/resource_type.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

RuleViolation cannot_write(const ResourceDiff& diff, const Error& error, Location where) {
  return {fmt::format("{}: {}", diff.subject(), error.message), error.hint, std::move(where)};
}

// Leaves out quotas, ACLs and users, which cannot even be read without their requests.
std::vector<Feature> features_needed(const ResourceDiff& diff) {
  const bool is_topic = diff.resource.kind == ResourceKind::topic;
  if (is_topic && diff.deletes()) return {Feature::delete_topics};
  std::vector<Feature> needed;
  if (is_topic && diff.presence == Presence::present &&
      (diff.topic.spec->assignment || diff.topic.spec->brokers))
    needed.push_back(Feature::replica_lists);
  if (is_topic && diff.creates()) needed.push_back(Feature::create_topics);
  if (diff.topic.grows) needed.push_back(Feature::add_partitions);
  if (diff.topic.moves) needed.push_back(Feature::reassignments);
  if (!diff.config_changes.empty() && (is_topic || diff.resource.kind == ResourceKind::broker))
    needed.push_back(Feature::alter_configs);
  return needed;
}

// The keys that the change sets, and that this release of Apache Kafka would reject.
std::vector<ConfigProblem> unlisted_configs(const ResourceDiff& diff,
                                            const Capabilities& capabilities) {
  std::vector<ConfigProblem> problems;
  for (const auto& [key, value] : diff.config_after) {
    const Features& features = capabilities.features;
    const auto* definition = catalogue::find_definition(key);
    if (!definition || !features.unlisted_configs.contains(key) || features.may_ignore(key) ||
        diff.config_before.contains(key))
      continue;
    // Every release that removed a key is one without ZooKeeper.
    const std::string why =
        definition->removed && !capabilities.uses_zookeeper
            ? fmt::format("{} was removed in Kafka {}", key, to_string(*definition->removed))
            : fmt::format("{} needs Kafka {} or later", key, to_string(definition->since));
    problems.push_back({key, {why, "the brokers do not list it among a topic's configs"}});
  }
  return problems;
}

}  // namespace

RuleViolations missing_feature(const ResourceDiff& diff, const RuleContext& context) {
  for (const Feature feature : features_needed(diff)) {
    if (const auto has = context.state.capabilities.features.check(feature); !has)
      return {cannot_write(diff, has.error(), diff.where)};
  }
  return {};
}

RuleViolations unstorable_name(const ResourceDiff& diff, const RuleContext& context) {
  const Capabilities& capabilities = context.state.capabilities;
  const bool in_zookeeper = capabilities.uses_zookeeper || !capabilities.validates_configs;
  if (diff.topic.spec || !in_zookeeper || !(diff.unreadable || diff.kind)) return {};
  const auto storable = check_znode_names(diff.resource);
  if (storable) return {};
  return {cannot_write(diff, storable.error(), diff.where)};
}

RuleViolations invalid_config(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.kind) return {};
  const State& state = context.state;
  std::vector<ConfigProblem> problems;
  if (!state.capabilities.validates_configs) {
    if (const auto supported = check_supported(context.releases); !supported)
      return {cannot_write(diff, supported.error(), diff.where)};
    if (diff.creates() || !diff.config_changes.empty()) {
      problems = check_unvalidated_write(diff.resource, diff.config_before, diff.config_after,
                                         context.releases, context.options.settings.extra_configs);
    }
  } else if (diff.topic.spec) {
    problems = unlisted_configs(diff, state.capabilities);
    // Brokers this old answer a value of a later release with UNKNOWN_SERVER_ERROR.
    if (const auto release = state.release.at_most;
        problems.empty() && release && *release < KafkaVersion{2, 4}) {
      problems = check_unvalidated_write(
          diff.resource, diff.config_before, diff.config_after,
          {*release, *release, "the brokers run Kafka " + to_string(*release)},
          context.options.settings.extra_configs);
    }
  }
  if (const auto check = type_of(diff.resource.kind).check; check && problems.empty())
    problems = check(diff, state, context.defaults_after);

  RuleViolations violations;
  for (const auto& [key, error] : problems) {
    RuleViolation violation = cannot_write(diff, error, diff.where_config(key));
    violation.key = key;
    // A conflict between two keys is reported for both. Print its text only once.
    if (violations.empty() || violations.back().message != violation.message)
      violations.push_back(std::move(violation));
  }
  return violations;
}

// Checks it against the total that the topic inherits. No broker checks a write to ZooKeeper, so
// there an unknown default counts as Kafka's own.
RuleViolations local_retention(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.config_after.contains("remote.storage.enable") ||
      (!diff.creates() && diff.config_changes.empty()) ||
      !check_between_keys(diff.config_after).empty())
    return {};
  for (const auto& [id, broker] : context.state.brokers) {
    ConfigMap config = diff.config_after;
    for (const char* key : {"retention.ms", "retention.bytes"}) {
      auto total = EffectiveConfig{diff.config_after, context.defaults_after}.on(id, key);
      if (!total && !context.state.capabilities.validates_configs) total = builtin_default(key);
      if (total) config.emplace(key, *total);
    }
    if (const auto problems = check_between_keys(config); !problems.empty())
      return {cannot_write(diff, problems.front().error, diff.where_config(problems.front().key))};
  }
  return {};
}

// Finds a config that is stored as declared but that a broker does not use. If the plan changes the
// config, nothing is reported, because that change may be the fix.
RuleViolations rejected_config(const ResourceDiff& diff, const RuleContext& context) {
  if (diff.kind || diff.presence != Presence::present) return {};
  const auto only = broker_id_of(diff.resource);
  for (const auto& [id, layers] : context.state.defaults.brokers) {
    std::vector<std::string> keys;
    for (const std::string& key : layers.rejected_keys) {
      const bool is_ours = only ? id == *only : !(layers.dynamic && layers.dynamic->contains(key));
      if (is_ours && diff.declared.values.contains(key)) keys.push_back(key);
    }
    if (keys.empty()) continue;
    return {{fmt::format("{} is stored as declared, but broker {} does not use its {}",
                         diff.subject(), id, join_some(keys)),
             "a broker that rejects one value drops the others too; its log says which",
             diff.where}};
  }
  return {};
}

RuleViolations unsupported_release(const ResourceDiff& diff, const ProposedMoves& /*proposed*/,
                                   const RuleContext& context) {
  const Capabilities& capabilities = context.state.capabilities;
  const auto supported = capabilities.validates_configs
                             ? capabilities.features.check(Feature::reassignments)
                             : check_supported(context.releases);
  if (supported) return {};
  return {cannot_write(diff, supported.error(), diff.where)};
}

}  // namespace topickeeper::checks

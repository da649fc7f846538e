#include "planner/warnings.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/destinations.h"
#include "planner/health/partitions.h"
#include "planner/pruning.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

// Without a warning, draining a mistyped broker id would look like a finished drain.
std::set<BrokerId> unknown_drained(const State& state, const PlanOptions& options) {
  std::set<BrokerId> unknown = options.drained();
  std::erase_if(unknown, [&](BrokerId id) { return state.brokers.contains(id); });
  for (const auto& [name, topic] : state.topics) {
    if (unknown.empty()) break;
    for (const BrokerId id : state.down_brokers(topic.assignment)) unknown.erase(id);
  }
  return unknown;
}

std::vector<std::string> left_by_only(const State& state, const PlanOptions& options) {
  std::vector<std::string> left;
  const std::set<BrokerId> drained = options.drained();
  if (options.scope.only.empty() || drained.empty()) return left;
  for (const auto& [name, topic] : state.topics) {
    const std::vector<BrokerId> brokers = brokers_in(topic.assignment);
    if (!options.scope.selects(name) &&
        std::ranges::find_first_of(brokers, drained) != brokers.end())
      left.push_back("'" + name + "'");
  }
  return left;
}

bool selects_any_topic(const Desired& desired, const State& state, const PlanOptions& options) {
  const auto selected = [&](const std::string& name) { return options.scope.selects(name); };
  // A drain or a rebalance needs no manifests.
  if (desired.topics.empty() && options.moves_any_topic())
    return std::ranges::any_of(state.topics,
                               [&](const auto& topic) { return selected(topic.first); });
  return std::ranges::any_of(desired.topics, selected, &TopicSpec::name);
}

// Precondition: `state` is made from an earlier revision, so it holds exactly what that declared.
std::vector<Warning> no_longer_declared(const Desired& desired, const State& state,
                                        const PlanOptions& options) {
  std::vector<Warning> warnings;
  const Orphans orphans = find_orphans(desired, state, options);
  const auto check = [&](const ResourceKey& resource) {
    if (resource.name.empty() || desired.mentions(resource)) return;
    const bool pruned = options.settings.prune && orphans.verified.contains(resource);
    warnings.push_back({resource, fmt::format("{} is no longer declared", subject_of(resource))});
    if (!pruned && resource.kind != ResourceKind::topic)
      warnings.back().message +=
          fmt::format(", and {}", type_of(resource.kind).effect_if_undeclared);
  };
  for (const auto& [name, topic] : state.topics) check(topic_key(name));
  for (const auto& [resource, config] : state.configs) check(resource);
  return warnings;
}

// Kafka accepts an ACL on any name, so a misspelt one would go unnoticed. Each topic gets one
// warning for each owner.
void warn_of_acls_without_topic(const Desired& desired, const State& state,
                                const PlanOptions& options, std::vector<Warning>& warnings) {
  std::set<std::pair<std::string, std::string>> seen;
  for (const EntitySpec* spec : options.scope.entities_in(desired)) {
    const auto acl =
        spec->presence == Presence::present ? acl_binding(spec->resource) : std::nullopt;
    if (!acl || acl->type != "topic" || acl->prefixed || !check_topic_name(acl->name) ||
        options.is_internal(acl->name) || state.topics.contains(acl->name))
      continue;
    const ResourceKey topic = topic_key(acl->name);
    if (desired.presence_of(topic).value_or(Presence::absent) != Presence::absent ||
        desired.declared_by_others.contains(topic) || !seen.emplace(acl->name, spec->owner).second)
      continue;
    warnings.push_back(
        {spec->resource,
         fmt::format("an ACL is about the topic '{}', which is neither declared nor live",
                     acl->name)});
  }
}

// At most one warning for each way in which the cluster falls short of Apache Kafka.
std::vector<std::string> feature_warnings(const Desired& desired, const Features& features,
                                          const Scope& scope) {
  std::vector<std::string> messages;
  std::vector<std::string> lacking;
  for (const auto& [feature, why] : features.missing) {
    if (feature != Feature::replica_lists && feature != Feature::default_counts)
      lacking.emplace_back(to_string(feature));
  }
  // A command is refused if it needs one, and has no use for the rest.
  if (!lacking.empty() && !scope.resources) {
    messages.push_back("the cluster lacks some of Kafka's requests, so topickeeper cannot " +
                       join(lacking, ", "));
  }
  std::set<std::string> keys;
  std::vector<std::string> topics;
  bool declares_factor = false;
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence != Presence::present || !scope.selects(spec.name)) continue;
    declares_factor = declares_factor || spec.replication_factor;
    bool has_ignored = false;
    for (const auto& [key, value] : spec.config.values) {
      if (!features.may_ignore(key)) continue;
      keys.insert(key);
      has_ignored = true;
    }
    if (has_ignored) topics.push_back("'" + spec.name + "'");
  }
  if (!keys.empty()) {
    messages.push_back(fmt::format(
        "the cluster does not report {}, and may ignore it, so that is not compared for {}",
        join(std::vector(keys.begin(), keys.end()), ", "), join_some(topics)));
  }
  if (declares_factor && !features.has(Feature::replica_lists))
    messages.emplace_back("the cluster reports no replicas, so replicationFactor is not compared");
  return messages;
}

// The daemon knows only of the drains that settings declare.
bool daemon_may_undo(const State& state, const PlanOptions& options) {
  const auto lease = rebalancer_lease(state.store_entries);
  return lease && lease->until > options.now && lease->runner != options.resume.runner_id &&
         (!options.demoted.empty() ||
          !std::ranges::includes(options.settings.declared_drain.brokers, options.drained()));
}

std::vector<Warning> cluster_warnings(const Desired& desired, const State& state,
                                      const PlanOptions& options) {
  const Scope& scope = options.scope;
  std::vector<Warning> warnings;
  const auto warn = [&](std::string message) { warnings.push_back({{}, std::move(message)}); };
  if (state.write_block) warn(state.write_block->message);
  for (std::string& message : feature_warnings(desired, state.capabilities.features, scope))
    warn(std::move(message));
  if (state.store_denied)
    warn("owners, pauses, spent consent and unfinished moves are unknown: " + *state.store_denied);
  if (!state.store_topic_entries) {
    warn("pauses and moves that were recorded through the Admin API are unknown: " +
         state.store_topic_entries.error().message);
  }
  for (std::string& message : unreadable_drains(state)) warn(std::move(message));
  if (!scope.only.empty() && !selects_any_topic(desired, state, options))
    warn(desired.topics.empty() ? "--only matches no topic" : "--only matches no declared topic");
  if (const auto left = left_by_only(state, options); !left.empty())
    warn("--only leaves out " + join_some(left) + ", so a drained broker keeps replicas");
  if (const auto why = why_not_pruned(desired, options); options.settings.prune && why)
    warn("nothing is pruned, since " + *why);
  for (const BrokerId id : unknown_drained(state, options))
    warn(fmt::format("broker {} is not live and holds nothing to move", id));
  if (daemon_may_undo(state, options)) {
    warn(
        "a daemon rebalances this cluster and may undo this; put a drain in its settings, or turn "
        "rebalance.auto off");
  }
  return warnings;
}

}  // namespace

std::vector<std::string> topics_to_warn_of(const Desired& desired, const State& state,
                                           const PlanOptions& options) {
  std::vector<std::string> names;
  if (!options.reports_health) return names;
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence == Presence::present && options.scope.selects(spec.name) &&
        state.topics.contains(spec.name))
      names.push_back(spec.name);
  }
  if (!is_health_cheap(names, state))
    std::erase_if(names, [&](const std::string& name) {
      return !has_down_replica(state.topics.at(name), state);
    });
  return names;
}

std::vector<Warning> run_warnings(const Desired& desired, const State& state,
                                  const PlanOptions& options) {
  const Scope& scope = options.scope;
  if (scope.basis == PlanBasis::none) return {};
  if (scope.basis == PlanBasis::declared) return no_longer_declared(desired, state, options);

  std::vector<Warning> warnings;
  if (!scope.changed) warnings = cluster_warnings(desired, state, options);
  warn_of_acls_without_topic(desired, state, options, warnings);
  for (const std::string& name : topics_to_warn_of(desired, state, options)) {
    for (Finding& finding : check_partitions(name, state)) {
      if (finding.severity == Severity::error)
        warnings.push_back({topic_key(name), std::move(finding.message)});
    }
  }
  return warnings;
}

std::vector<Warning> resource_warnings(const ResourceDiff& diff, const State& state) {
  std::vector<Warning> warnings;
  if (const auto warnings_of = type_of(diff.resource.kind).warnings) {
    for (std::string& message : warnings_of(diff, state))
      warnings.push_back({diff.resource, std::move(message)});
  }

  // Removing a misspelt key would otherwise look like a success.
  for (const std::string& key : diff.declared.removals) {
    const ConfigMap live = state.config_of(diff.resource).value_or(ConfigMap());
    if (live.contains(key)) continue;
    std::vector<std::string_view> keys;
    for (const auto& [other, value] : live) keys.push_back(other);
    const auto guess = closest_match(key, keys);
    warnings.push_back(
        {diff.resource, fmt::format("{} is not set on {}{}", key, to_string(diff.resource),
                                    guess ? fmt::format("; did you mean '{}'?", *guess) : "")});
  }
  return warnings;
}

}  // namespace topickeeper


#include "cluster/resources/entities.h"
#include "cluster/store/recorded_moves.h"
#include "cluster/store/throttles.h"
#include "planner/health/partitions.h"
#include "planner/owners.h"
#include "planner/planner.h"
#include "planner/pruning.h"
#include "planner/reassignment/move_planner.h"
#include "planner/resources/resource_type.h"
#include "planner/warnings.h"

namespace topickeeper {
namespace {

std::vector<ResourceKey> entities_to_read(const Desired& desired, const Orphans& orphans,
                                          const PlanOptions& options) {
  std::set<ResourceKey> wanted;
  const auto add = [&](const ResourceKey& resource) {
    if (resource.kind == ResourceKind::topic) return;
    wanted.insert(type_of(resource.kind).is_read_by_name ? resource : all_of_kind(resource.kind));
  };
  for (const EntitySpec* spec : options.scope.entities_in(desired)) add(spec->resource);
  for (const auto& [resource, owner] : orphans.verified) add(resource);
  return {wanted.begin(), wanted.end()};
}

// A listing may hide topics, so those that are missing from it are asked for by name.
std::vector<ResourceKey> unlisted_topics(const Desired& desired, const State& state,
                                         const Orphans& orphans, const PlanOptions& options) {
  std::vector<ResourceKey> unlisted;
  if (!state.capabilities.hides_topics) return unlisted;
  std::ranges::copy_if(keys_of(orphans.to_disown), std::back_inserter(unlisted),
                       [](const ResourceKey& key) { return key.kind == ResourceKind::topic; });
  for (const TopicSpec* spec : options.scope.topics_in(desired)) {
    if (spec->presence != Presence::unmanaged && !state.topics.contains(spec->name))
      unlisted.push_back(topic_key(spec->name));
  }
  for (const auto& [item, data] : entries_in(state.store_entries, move_entries)) {
    const std::string name(topic_of_move_item(item));
    if (!state.topics.contains(name)) unlisted.push_back(topic_key(name));
  }
  return unlisted;
}

bool has_down_replicas(const std::vector<std::string>& topics, const State& state) {
  return std::ranges::any_of(topics, [&](const std::string& name) {
    return has_down_replica(state.topics.at(name), state);
  });
}

std::set<BrokerId> down_brokers_of_changed(const State& state, const Scope& scope) {
  std::set<BrokerId> down;
  for (const auto* live : scope.changed_topics_in(state)) {
    for (const BrokerId id : state.down_brokers(live->second.assignment)) down.insert(id);
  }
  return down;
}

}  // namespace

RequiredFacts required_facts(const Desired& desired, const State& state,
                             const PlanOptions& options) {
  const Orphans orphans = find_orphans(desired, state, options);
  RequiredFacts wanted{.health = movable_topics(desired, state, options),
                       .resources = entities_to_read(desired, orphans, options)};
  wanted.sizes = wanted.health;
  if (state.capabilities.hides_topics && !options.scope.changed)
    std::ranges::copy(options.drained(), std::back_inserter(wanted.drained));

  for (const auto& [resource, owner] : orphans.verified) {
    if (options.settings.prune && resource.kind == ResourceKind::topic)
      wanted.usage.push_back(resource.name);
  }
  bool may_change = !wanted.resources.empty() || !wanted.health.empty() || !wanted.usage.empty();
  bool may_place = !wanted.health.empty();
  for (const TopicSpec* spec : options.scope.topics_in(desired)) {
    if (spec->presence == Presence::unmanaged) continue;
    if (spec->presence == Presence::absent && state.topics.contains(spec->name))
      wanted.usage.push_back(spec->name);
    if (may_place) continue;
    const ResourceDiff diff = diff_of(*spec, state, options.settings);
    may_place = diff.creates() || diff.topic.grows;
    may_change = may_change || diff.kind;
  }
  if (state.capabilities.is_kraft()) {
    wanted.cordoned = may_place;
    wanted.down_racks = has_down_replicas(wanted.health, state);
  }
  wanted.disks = may_place;
  wanted.reported_health = topics_to_warn_of(desired, state, options);
  wanted.defaults = may_change;
  if (options.scope.changed && !may_place)
    wanted.down_brokers = down_brokers_of_changed(state, options.scope);
  if (const ResourceKey acls = all_of_kind(ResourceKind::acl); lists_unmanaged(desired, options) &&
                                                               options.scope.selects(acls) &&
                                                               !contains(wanted.resources, acls))
    wanted.resources.push_back(acls);
  wanted.store_topic_entries = state.topics.contains(options.settings.store_topic);

  std::ranges::move(unlisted_topics(desired, state, orphans, options),
                    std::back_inserter(wanted.resources));
  for (const ResourceKey& resource : throttled_resources(state)) {
    if (resource.kind == ResourceKind::broker) wanted.resources.push_back(resource);
  }
  return wanted;
}

}  // namespace topickeeper

#include "planner/changes.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/reassignment/move_planner.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

// These two return false if the change may matter to any resource.
bool add_changed_entry(std::string_view name, ChangedResources& changed) {
  const std::string_view group = name.substr(0, name.find('/') + 1);
  const std::string_view item = name.substr(group.size());
  if (group == owner_entries || group == placement_entries) {
    changed.topics.emplace(item);
  } else if (group == password_entries) {
    changed.entity_kinds.insert(ResourceKind::scram_user);
  } else if (const auto entity = owned_entity(item); entity && group == entity_owner_entries) {
    changed.entity_kinds.insert(entity->kind);
  } else {
    return group == lease_entries || group == daemon_entries;
  }
  return true;
}

bool add_changed(const ResourceKey& resource, ChangedResources& changed) {
  if (resource.kind == ResourceKind::store_entry) return add_changed_entry(resource.name, changed);
  if (resource.kind != ResourceKind::topic) {
    changed.entity_kinds.insert(resource.kind);
    return true;
  }
  changed.topics.insert(resource.name);
  return !resource.name.empty();  // a refusal about the whole cluster has no name
}

// Topics that come, go or grow compete with each other for names, budgets and brokers.
bool differs_only_in_config(const std::string& name, const Desired& desired, const State& state,
                            const Settings& settings) {
  const TopicSpec* spec = desired.find(name);
  if (!spec || spec->presence != Presence::present) return false;
  const ResourceDiff diff = diff_of(*spec, state, settings);
  return !diff.creates() && !diff.topic.grows;
}

// An ACL draws a warning while its topic is neither declared nor live.
bool has_acl_on_undeclared(const ChangedResources& changed, const Desired& desired) {
  const auto is_undeclared = [&](const std::string& name) {
    return desired.presence_of(topic_key(name)).value_or(Presence::absent) == Presence::absent;
  };
  return std::ranges::any_of(changed.topics, is_undeclared) &&
         std::ranges::any_of(desired.entities, [&](const EntitySpec& spec) {
           const auto acl = acl_binding(spec.resource);
           return acl && changed.topics.contains(acl->name) && is_undeclared(acl->name);
         });
}

bool has_recorded_moves(const State& state) {
  return !entries_in(state.store_entries, move_entries).empty() ||
         !entries_in(state.store_entries, throttle_entries).empty();
}

// A drain reports each topic whose replicas it cannot see.
bool drain_may_report(const ChangedResources& changed, const State& state,
                      const PlanOptions& options) {
  return options.moves_any_topic() &&
         std::ranges::any_of(changed.topics, [&](const std::string& name) {
           const TopicState* live = find_in(state.topics, name);
           return live ? live->assignment.empty() : state.capabilities.hides_topics;
         });
}

}  // namespace

// Moves are planned for the whole cluster at once, and the brokers' defaults reach every topic.
Scope scope_of_changes(const std::set<ResourceKey>& changed, const std::set<ResourceKey>& differing,
                       const Desired& desired, const State& state, PlanOptions options) {
  Scope everything = options.scope;
  const auto sets_defaults = [](ResourceKind kind) {
    return kind != ResourceKind::store_entry && type_of(kind).sets_defaults;
  };
  ChangedResources& part = options.scope.changed.emplace();
  const auto add = [&](const ResourceKey& resource) { return add_changed(resource, part); };
  if (has_recorded_moves(state) || !std::ranges::all_of(changed, add)) return everything;
  if (part.empty()) return options.scope;

  if (has_acl_on_undeclared(part, desired)) part.entity_kinds.insert(ResourceKind::acl);
  const bool only_configs = std::ranges::all_of(part.topics, [&](const std::string& name) {
    return differs_only_in_config(name, desired, state, options.settings);
  });
  if (!only_configs && !std::ranges::all_of(differing, add)) return everything;
  if (std::ranges::any_of(part.entity_kinds, sets_defaults) ||
      std::ranges::any_of(differing, sets_defaults, &ResourceKey::kind) ||
      !movable_topics(desired, state, options).empty() || drain_may_report(part, state, options))
    return everything;
  return options.scope;
}

}  // namespace topickeeper

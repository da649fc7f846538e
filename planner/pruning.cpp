#include "planner/pruning.h"

#include "base/text.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

// Every resource that has an owner entry, with the entry's data.
std::vector<std::pair<ResourceKey, std::string_view>> owned_resources(const State& state) {
  std::vector<std::pair<ResourceKey, std::string_view>> owned;
  for (const auto& [name, data] : entries_in(state.store_entries, owner_entries))
    owned.emplace_back(topic_key(name), data);
  for (const auto& [item, data] : entries_in(state.store_entries, entity_owner_entries)) {
    if (auto resource = owned_entity(item)) owned.emplace_back(std::move(*resource), data);
  }
  return owned;
}

// Whether the resource that was claimed still exists. Empty if we cannot tell.
std::optional<bool> still_exists(const ResourceKey& resource, const OwnerEntry& entry,
                                 const State& state) {
  if (resource.kind != ResourceKind::topic) return state.config_of(resource) != ConfigMap();
  const TopicState* live = live_topic(resource, state);
  return live ? same_topic(live->identity, entry.identity) : false;
}

void classify_owned(const ResourceKey& resource, const OwnerEntry& entry, const Desired& desired,
                    const State& state, Orphans& orphans) {
  const bool is_topic = resource.kind == ResourceKind::topic;
  if (const TopicState* live = live_topic(resource, state); live && live->deleting) return;
  const std::optional<bool> exists = still_exists(resource, entry, state);
  const std::optional<Presence> declared = desired.presence_of(resource);
  Orphans::Count& count = is_topic ? orphans.topics : orphans.others;
  if (!is_topic || (exists != false && declared.value_or(Presence::present) == Presence::present))
    ++count.owned;
  if (declared || (is_topic && matches_any_glob(desired.never_pruned, resource.name))) return;
  if (exists == false || !type_of(resource.kind).is_pruned) {
    orphans.to_disown.push_back(resource);
  } else if (!exists) {
    orphans.unverified.push_back(resource);
  } else {
    orphans.verified.insert(resource);
    ++count.pruned;
  }
}

}  // namespace

std::optional<std::string> why_not_pruned(const Desired& desired, const PlanOptions& options) {
  if (options.scope.is_narrowed()) return "this run sees only some of the topics";
  return desired.incomplete;
}

Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options) {
  Orphans orphans;
  if (options.settings.owner.empty() || why_not_pruned(desired, options)) return orphans;
  const auto owned = owned_resources(state);
  const auto declared = [&](const auto& entry) {
    return desired.presence_of(entry.first).has_value();
  };
  if (std::ranges::all_of(owned, declared)) return orphans;
  for (const auto& [resource, data] : owned) {
    const auto entry = decode_owner_entry(data);
    if (entry && entry->owner == options.settings.owner)
      classify_owned(resource, *entry, desired, state, orphans);
  }
  return orphans;
}

std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options) {
  if (!options.settings.prune || orphans.verified.empty()) return std::nullopt;
  Desired pruned = desired;
  for (const ResourceKey& resource : orphans.verified) {
    if (resource.kind == ResourceKind::topic) {
      pruned.topics.push_back({.name = resource.name, .presence = Presence::absent});
    } else {
      pruned.entities.push_back({.resource = resource, .presence = Presence::absent});
    }
  }
  std::ranges::sort(pruned.topics, {}, &TopicSpec::name);
  std::ranges::sort(pruned.entities, std::less(), &EntitySpec::resource);
  return pruned;
}

}  // namespace topickeeper

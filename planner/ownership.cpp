#include "planner/ownership.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace {

std::optional<std::string> stored_owner_record(const ResourceKey& resource, const State& state) {
  return value_in(state.store_entries, owner_entry_key(resource).name);
}

Result<OwnerEntry> owner_entry(const std::optional<std::string>& stored) {
  return stored ? decode_owner_entry(*stored) : OwnerEntry();
}

const TopicState* live_topic(const ResourceKey& resource, const State& state) {
  return resource.kind == ResourceKind::topic ? find_in(state.topics, resource.name) : nullptr;
}

Result<std::optional<std::string>> owner_in(const ByName<std::string>& records,
                                            const ResourceKey& resource, const State& state) {
  return owner_entry(value_in(records, owner_entry_key(resource).name))
      .map([&](const OwnerEntry& record) -> std::optional<std::string> {
        const TopicState* live = live_topic(resource, state);
        if (record.owner.empty() || (live && same_topic(live->identity, record.identity) == false))
          return std::nullopt;
        return record.owner;
      });
}

// Every resource that has a record of its owner, with that record.
std::vector<std::pair<ResourceKey, std::string_view>> owned_resources(const State& state) {
  std::vector<std::pair<ResourceKey, std::string_view>> owned;
  for (const auto& [name, data] : entries_in(state.store_entries, owner_entries))
    owned.emplace_back(topic_key(name), data);
  for (const auto& [item, data] : entries_in(state.store_entries, entity_owner_entries)) {
    if (auto resource = owned_entity(item)) owned.emplace_back(std::move(*resource), data);
  }
  return owned;
}

// Whether the resource that the record is about is still there. Nothing if that cannot be told.
std::optional<bool> still_exists(const ResourceKey& resource, const OwnerEntry& record,
                                 const State& state) {
  if (resource.kind != ResourceKind::topic) return state.config_of(resource) != ConfigMap();
  const TopicState* live = live_topic(resource, state);
  return live ? same_topic(live->identity, record.identity) : false;
}

void sort_owned(const ResourceKey& resource, const OwnerEntry& record, const Desired& desired,
                const State& state, Orphans& orphans) {
  const bool is_topic = resource.kind == ResourceKind::topic;
  if (const TopicState* live = live_topic(resource, state); live && live->deleting) return;
  const std::optional<bool> exists = still_exists(resource, record, state);
  const std::optional<Presence> declared = desired.presence_of(resource);
  Orphans::Count& count = is_topic ? orphans.topics : orphans.others;
  if (!is_topic || (exists != false && declared.value_or(Presence::present) == Presence::present))
    ++count.owned;
  if (declared || (is_topic && matches_any_glob(desired.never_pruned, resource.name))) return;
  if (exists == false || !type_of(resource.kind).is_pruned) {
    orphans.released.push_back(resource);
  } else if (!exists) {
    orphans.unproven.push_back(resource);
  } else {
    orphans.proven.insert(resource);
    ++count.pruned;
  }
}

}  // namespace

Result<std::optional<std::string>> recorded_owner(const ResourceKey& resource, const State& state) {
  return owner_in(state.store_entries, resource, state);
}

std::optional<std::string> owner_in_store_topic(const ResourceKey& resource, const State& state) {
  if (!state.store_topic_entries) return std::nullopt;
  return owner_in(*state.store_topic_entries, resource, state).value_or(std::nullopt);
}

std::string why_not_pruned(const Desired& desired, const PlanOptions& options) {
  return options.scope.is_narrowed() ? "this run sees only some of the topics" : desired.incomplete;
}

Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options) {
  Orphans orphans;
  if (options.settings.owner.empty() || !why_not_pruned(desired, options).empty()) return orphans;
  const auto owned = owned_resources(state);
  const auto declared = [&](const auto& entry) {
    return desired.presence_of(entry.first).has_value();
  };
  if (std::ranges::all_of(owned, declared)) return orphans;
  for (const auto& [resource, data] : owned) {
    const auto record = decode_owner_entry(data);
    if (record && record->owner == options.settings.owner)
      sort_owned(resource, *record, desired, state, orphans);
  }
  return orphans;
}

std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options) {
  if (!options.settings.prune || orphans.proven.empty()) return std::nullopt;
  Desired pruned = desired;
  for (const ResourceKey& resource : orphans.proven) {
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

std::optional<Disown> disown(const ResourceKey& resource, const State& state,
                             const PlanOptions& options) {
  const auto stored = stored_owner_record(resource, state);
  const std::string owner = owner_entry(stored).value_or(OwnerEntry()).owner;
  if (owner.empty() || owner != options.settings.owner) return std::nullopt;
  return Disown{resource, owner, *stored};
}

void add_ownership(const ResourceDiff& diff, const State& state, const PlanOptions& options,
                   std::vector<Action>& actions) {
  const ResourceKey& resource = diff.resource;
  const std::string& owner = options.settings.owner;
  if (diff.presence == Presence::present && owner.empty()) return;
  const auto stored = stored_owner_record(resource, state);
  const OwnerEntry record = owner_entry(stored).value_or(OwnerEntry());

  if (diff.presence == Presence::absent) {
    // The record of what is deleted goes with it, whoever made that.
    if (stored && (diff.deletes() || (!owner.empty() && record.owner == owner)))
      actions.emplace_back(Disown{resource, record.owner, *stored});
  } else if (diff.topic.spec && diff.creates()) {
    // The intent reserves the name. The identity can only be known afterwards.
    const std::string intent = encode(OwnerEntry{owner});
    if (stored != intent)
      actions.emplace(actions.begin(), Claim{resource, owner, {}, stored, Claim::Kind::intent});
    actions.emplace_back(Claim{resource, owner, {}, intent, Claim::Kind::new_topic});
  } else {
    const TopicIdentity live = diff.topic.live ? diff.topic.live->identity : TopicIdentity();
    if (record.owner != owner ||
        !same_topic(record.identity, live).value_or(live == TopicIdentity()))
      actions.emplace(actions.begin(), Claim{resource, owner, live, stored});
  }
}

}  // namespace topickeeper

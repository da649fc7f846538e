#include "planner/ownership.h"

namespace topickeeper {
namespace {

Result<OwnerEntry> owner_entry(const std::optional<std::string>& stored) {
  return stored ? decode_owner_entry(*stored) : OwnerEntry();
}

Result<std::optional<std::string>> owner_in(const ByName<std::string>& entries,
                                            const ResourceKey& resource, const State& state) {
  return owner_entry(value_in(entries, owner_entry_key(resource).name))
      .map([&](const OwnerEntry& entry) -> std::optional<std::string> {
        const TopicState* live = live_topic(resource, state);
        if (entry.owner.empty() || (live && same_topic(live->identity, entry.identity) == false))
          return std::nullopt;
        return entry.owner;
      });
}

}  // namespace

const TopicState* live_topic(const ResourceKey& resource, const State& state) {
  return resource.kind == ResourceKind::topic ? find_in(state.topics, resource.name) : nullptr;
}

Result<std::optional<std::string>> recorded_owner(const ResourceKey& resource, const State& state) {
  return owner_in(state.store_entries, resource, state);
}

std::optional<std::string> owner_in_store_topic(const ResourceKey& resource, const State& state) {
  if (!state.store_topic_entries) return std::nullopt;
  return owner_in(*state.store_topic_entries, resource, state).value_or(std::nullopt);
}

std::optional<Disown> disown(const ResourceKey& resource, const std::string& owner,
                             const State& state) {
  const auto stored = value_in(state.store_entries, owner_entry_key(resource).name);
  if (owner.empty() || owner != owner_entry(stored).value_or(OwnerEntry()).owner)
    return std::nullopt;
  return Disown{resource, owner, *stored};
}

bool leaves_owner_as_is(const ResourceDiff& diff, const std::string& recorded) {
  return diff.entity &&
         (diff.entity->shared_with.contains(recorded) || (diff.entity->is_grantees && !diff.kind));
}

void add_ownership(const ResourceDiff& diff, const State& state, std::vector<Action>& actions) {
  const ResourceKey& resource = diff.resource;
  const std::string owner(diff.owner);
  if (diff.presence == Presence::present && owner.empty()) return;
  const auto stored = value_in(state.store_entries, owner_entry_key(resource).name);
  const OwnerEntry entry = owner_entry(stored).value_or(OwnerEntry());

  if (diff.presence == Presence::absent) {
    // A deleted resource loses its owner entry, whoever the owner is.
    if (stored && (diff.deletes() || (!owner.empty() && entry.owner == owner)))
      actions.emplace_back(Disown{resource, entry.owner, *stored});
  } else if (diff.topic.spec && diff.creates()) {
    // The intent reserves the name. The topic id is only known once the topic exists.
    const std::string intent = encode(OwnerEntry{owner});
    if (stored != intent)
      actions.emplace(actions.begin(), Claim{resource, owner, {}, stored, Claim::Kind::intent});
    actions.emplace_back(Claim{resource, owner, {}, intent, Claim::Kind::new_topic});
  } else if (!leaves_owner_as_is(diff, entry.owner)) {
    const TopicIdentity live = diff.topic.live ? diff.topic.live->identity : TopicIdentity();
    if (entry.owner != owner || !same_topic(entry.identity, live).value_or(live == TopicIdentity()))
      actions.emplace(actions.begin(), Claim{resource, owner, live, stored});
  }
}

bool owner_declares_placement(const ResourceKey& resource, const State& state) {
  return resource.kind == ResourceKind::topic &&
         state.store_entries.contains(placement_entry_key(resource.name).name);
}

std::optional<StoreUpdate> placement_update(const ResourceDiff& diff, const State& state) {
  const TopicSpec* spec = diff.topic.spec;
  if (!spec || (diff.owner.empty() && !diff.deletes())) return std::nullopt;
  if (diff.presence != Presence::present || (!spec->assignment && !spec->brokers))
    return forget_placement(diff.resource, state);
  if (state.store_denied || owner_declares_placement(diff.resource, state)) return std::nullopt;
  return StoreUpdate{{placement_entry_key(spec->name), std::nullopt, marker_entry()}};
}

std::optional<StoreUpdate> forget_placement(const ResourceKey& resource, const State& state) {
  if (!owner_declares_placement(resource, state)) return std::nullopt;
  const ResourceKey key = placement_entry_key(resource.name);
  return StoreUpdate{{key, state.store_entries.at(key.name)}};
}

}  // namespace topickeeper

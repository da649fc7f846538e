#include "planner/pruning.h"

#include <set>

#include "base/text.h"
#include "planner/resources/resource_type.h"
#include "spec/owners/boundary.h"

namespace topickeeper {
namespace {

bool may_select_orphan_topic(const Desired& desired, const State& state, const Scope& scope) {
  return !scope.changed || std::ranges::any_of(scope.changed->topics, [&](const std::string& name) {
    return !desired.mentions(topic_key(name)) &&
           state.store_entries.contains(owner_entry_key(name).name);
  });
}

// The resources that have an owner entry, with the entry's data. Whether a prune is a mass delete
// depends on all topics, or on all entities, so it returns all of these or none.
std::vector<std::pair<ResourceKey, std::string_view>> owned_resources(const Desired& desired,
                                                                      const State& state,
                                                                      const Scope& scope) {
  std::vector<std::pair<ResourceKey, std::string_view>> owned;
  if (may_select_orphan_topic(desired, state, scope)) {
    for (const auto& [name, data] : entries_in(state.store_entries, owner_entries))
      owned.emplace_back(topic_key(name), data);
  }
  if (scope.changed && scope.changed->entity_kinds.empty()) return owned;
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

// With `owners`, whether an owner may take a resource's absence from its manifests to mean that it
// should go.
class PruneAuthority {
 public:
  PruneAuthority(const Desired& desired, const Settings& settings) : settings_(settings) {
    for (const RejectedDeclaration& one : desired.rejected) rejected_.insert(one.resource);
    for (const auto& [name, load] : desired.owners) {
      if (load.incomplete) incomplete_.insert(name);
    }
  }

  bool may_prune(const std::string& owner, const ResourceKey& resource) const {
    const Authority authority = authority_over(resource, settings_.owners.at(owner), settings_);
    if (authority == Authority::none || rejected_.contains(resource)) return false;
    // The declaration may have moved to manifests that could not be read.
    if (authority == Authority::grantor) return incomplete_.empty();
    return std::ranges::none_of(boundary_owners(resource, settings_), [&](std::string_view other) {
      return incomplete_.contains(other);
    });
  }

 private:
  const Settings& settings_;
  std::set<ResourceKey> rejected_;
  std::set<std::string_view> incomplete_;
};

void classify_owned(const ResourceKey& resource, const OwnerEntry& entry, const Desired& desired,
                    const State& state, const PruneAuthority& authority, Orphans& orphans) {
  const bool is_topic = resource.kind == ResourceKind::topic;
  if (const TopicState* live = live_topic(resource, state); live && live->deleting) return;
  const std::optional<bool> exists = still_exists(resource, entry, state);
  const std::optional<Presence> declared = desired.presence_of(resource);
  Orphans::Count& count = (is_topic ? orphans.topics : orphans.others)[entry.owner];
  if (!is_topic || (exists != false && declared.value_or(Presence::present) == Presence::present))
    ++count.owned;
  const OwnerLoad* load = find_in(desired.owners, entry.owner);
  if (desired.mentions(resource) ||
      (is_topic &&
       matches_any_glob(load ? load->never_pruned : desired.never_pruned, resource.name)) ||
      (load && !authority.may_prune(entry.owner, resource)))
    return;
  if (exists == false || !type_of(resource.kind).is_pruned) {
    orphans.to_disown[resource] = entry.owner;
  } else if (!exists) {
    orphans.unverified[resource] = entry.owner;
  } else {
    orphans.verified[resource] = entry.owner;
    ++count.pruned;
  }
}

}  // namespace

std::optional<std::string> why_not_pruned(const Desired& desired, const PlanOptions& options) {
  if (options.scope.is_narrowed()) return "this run sees only some of the topics";
  return desired.incomplete;
}

bool is_read_whole(const std::string& owner, const Desired& desired) {
  const OwnerLoad* load = find_in(desired.owners, owner);
  return load && load->is_selected && !load->incomplete;
}

Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options) {
  Orphans orphans;
  const Settings& settings = options.settings;
  if (settings.run_owner().empty() || why_not_pruned(desired, options)) return orphans;
  const auto owned = owned_resources(desired, state, options.scope);
  const auto declared = [&](const auto& entry) { return desired.mentions(entry.first); };
  if (std::ranges::all_of(owned, declared)) return orphans;
  const PruneAuthority authority(desired, settings);
  for (const auto& [resource, data] : owned) {
    const auto entry = decode_owner_entry(data);
    if (entry && (settings.owners.empty() ? entry->owner == settings.owner
                                          : is_read_whole(entry->owner, desired)))
      classify_owned(resource, *entry, desired, state, authority, orphans);
  }
  for (auto* found : {&orphans.verified, &orphans.unverified, &orphans.to_disown})
    std::erase_if(*found, [&](const auto& orphan) { return !options.scope.selects(orphan.first); });
  return orphans;
}

std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options) {
  if (!options.settings.prune || orphans.verified.empty()) return std::nullopt;
  Desired pruned = desired;
  for (const auto& [resource, name] : orphans.verified) {
    const std::string owner = desired.owners.empty() ? "" : name;
    if (resource.kind == ResourceKind::topic) {
      pruned.topics.push_back(
          {.name = resource.name, .presence = Presence::absent, .owner = owner});
    } else {
      pruned.entities.push_back(
          {.resource = resource, .presence = Presence::absent, .owner = owner});
    }
  }
  std::ranges::sort(pruned.topics, {}, &TopicSpec::name);
  std::ranges::sort(pruned.entities, std::less(), &EntitySpec::resource);
  return pruned;
}

}  // namespace topickeeper

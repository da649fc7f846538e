#include "planner/ownership.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

std::optional<std::string> stored_owner_record(std::string_view topic, const State& state) {
  return value_in(state.records, owner_record_key(topic).name);
}

Result<OwnerRecord> owner_record(std::string_view topic, const State& state) {
  const auto stored = stored_owner_record(topic, state);
  return stored ? decode_owner_record(*stored) : OwnerRecord();
}

}  // namespace

Result<std::optional<std::string>> recorded_owner(const std::string& topic, const State& state) {
  return owner_record(topic, state)
      .map([&](const OwnerRecord& record) -> std::optional<std::string> {
        const TopicState* live = find_in(state.topics, topic);
        if (record.owner.empty() || (live && same_topic(live->identity, record.identity) == false))
          return std::nullopt;
        return record.owner;
      });
}

Orphans find_orphans(const Desired& desired, const State& state, const PlanOptions& options) {
  Orphans orphans;
  if (options.settings.owner.empty() || options.is_narrowed()) return orphans;
  const auto records = records_in(state.records, owner_records);
  const auto declared = [&](const auto& entry) { return desired.find(entry.first) != nullptr; };
  if (std::ranges::all_of(records, declared)) return orphans;
  for (const auto& [name, data] : records) {
    const auto record = decode_owner_record(data);
    if (!record || record->owner != options.settings.owner) continue;
    const TopicState* live = find_in(state.topics, name);
    if (live && live->deleting) continue;
    const std::optional<bool> same = live ? same_topic(live->identity, record->identity) : false;
    const TopicSpec* spec = desired.find(name);
    if (same != false && (!spec || spec->presence == Presence::present)) ++orphans.owned;
    if (spec || matches_any_glob(desired.never_pruned, name)) continue;
    if (!same) {
      orphans.unproven.push_back(name);
    } else {
      (*same ? orphans.proven : orphans.gone).push_back(name);
    }
  }
  return orphans;
}

std::optional<Desired> with_pruned(const Desired& desired, const Orphans& orphans,
                                   const PlanOptions& options) {
  if (!options.settings.prune || orphans.proven.empty()) return std::nullopt;
  Desired pruned = desired;
  for (const std::string& name : orphans.proven)
    pruned.topics.push_back({.name = name, .presence = Presence::absent});
  std::ranges::sort(pruned.topics, {}, &TopicSpec::name);
  return pruned;
}

std::optional<Release> release(const ResourceKey& resource, const State& state,
                               const PlanOptions& options, bool deleted) {
  const std::string* stored = find_in(state.records, owner_record_key(resource).name);
  if (!stored) return std::nullopt;
  const std::string owner = decode_owner_record(*stored).value_or(OwnerRecord()).owner;
  if (!deleted && (owner.empty() || owner != options.settings.owner)) return std::nullopt;
  return Release{resource, owner, *stored};
}

OwnershipActions ownership_actions(const TopicDiff& diff, const State& state,
                                   const PlanOptions& options) {
  const std::string& name = diff.spec.name;
  const std::string& owner = options.settings.owner;
  const auto stored = stored_owner_record(name, state);
  OwnershipActions actions;
  if (diff.spec.presence == Presence::absent) {
    if (auto released = release(topic_key(name), state, options, diff.deletes))
      actions.after.emplace_back(std::move(*released));
  }
  if (owner.empty() || diff.spec.presence != Presence::present) return actions;

  if (diff.creates) {
    // The intent reserves the name. The identity can only be known afterwards.
    const std::string intent = encode(OwnerRecord{owner});
    if (stored != intent)
      actions.before.emplace_back(Claim{topic_key(name), owner, {}, stored, Claim::Of::intent});
    actions.after.emplace_back(Claim{topic_key(name), owner, {}, intent, Claim::Of::new_topic});
    return actions;
  }
  const OwnerRecord record = owner_record(name, state).value_or(OwnerRecord());
  const TopicIdentity& live = diff.live->identity;
  const bool current =
      record.owner == owner && same_topic(record.identity, live).value_or(live == TopicIdentity());
  if (!current) actions.before.emplace_back(Claim{topic_key(name), owner, live, stored});
  return actions;
}

}  // namespace topickeeper

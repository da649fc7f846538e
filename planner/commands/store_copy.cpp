#include "planner/commands/store_copy.h"

#include "base/lookup.h"
#include "planner/ownership.h"

namespace topickeeper {

Plan plan_store_copy(const State& source, const State& target, const PlanOptions& options) {
  Plan plan{target.cluster_id};
  for (const auto& [name, data] : entries_in(source.store_entries, owner_entries)) {
    const auto refuse = [&, &name = name](Rule rule, std::string_view why, std::string hint) {
      plan.refusals.push_back({topic_key(name), rule,
                               fmt::format("'{}' is not copied: {}", name, why), std::move(hint)});
    };
    const auto entry = decode_owner_entry(data);
    if (!entry) {
      refuse(Rule::unreadable, entry.error().message, "");
      continue;
    }
    const TopicState* old = find_in(source.topics, name);
    const TopicState* live = find_in(target.topics, name);
    if (!old || same_topic(old->identity, entry->identity) == false ||
        (live && same_topic(old->identity, live->identity) == false)) {
      plan.warnings.push_back(
          {topic_key(name), fmt::format("'{}' is not copied: the topic that {} recorded is gone",
                                        name, entry->owner)});
      continue;
    }
    if (!live || !same_topic(old->identity, entry->identity) ||
        !same_topic(old->identity, live->identity)) {
      refuse(Rule::unreadable, "its topic id cannot be matched",
             "topic ids need Kafka 2.8; or apply its manifest with --bootstrap-server");
      continue;
    }
    const auto holder = recorded_owner(topic_key(name), target).value_or("an unreadable record");
    if (holder && holder != entry->owner && !options.allows(Rule::other_owner)) {
      refuse(Rule::other_owner, "the store topic gives it to " + *holder,
             "to go ahead, pass --allow other-owner");
      continue;
    }
    const Claim claim{topic_key(name),
                      entry->owner,
                      {live->identity.id},
                      value_in(target.store_entries, owner_entry_key(name).name)};
    if (claim.previous != encode(OwnerEntry{claim.owner, claim.identity})) plan.add(claim);
  }
  for (const auto& [name, data] : source.store_entries) {
    const bool same_in_both =
        name.starts_with(pause_entries) || name.starts_with(drain_entries) ||
        name.starts_with(placement_entries) || name.starts_with(password_entries) ||
        name.starts_with(entity_owner_entries) || name.starts_with(consent_entries);
    const auto there = value_in(target.store_entries, name);
    if (!same_in_both || there == data || (there && !name.starts_with(entity_owner_entries)))
      continue;
    if (there && !options.allows(Rule::other_owner)) {
      plan.refusals.push_back({store_entry_key(name), Rule::other_owner,
                               name + " is not copied: the store topic names another owner",
                               "to go ahead, pass --allow other-owner"});
      continue;
    }
    plan.add(PutStoreEntry{store_entry_key(name), there, data});
  }
  if (!entries_in(source.store_entries, move_entries).empty()) {
    plan.warnings.push_back(
        {{}, "unfinished moves are not copied; finish them with apply --zookeeper"});
  }
  return plan;
}

}  // namespace topickeeper

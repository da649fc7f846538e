#include "planner/destinations.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/store/entries.h"
#include "planner/pruning.h"

namespace topickeeper {
namespace {

void exclude_recorded_drain(std::string_view data, ExcludedBrokers& excluded) {
  const DrainEntry entry = decode_drain_entry(data).value_or(DrainEntry());
  for (const BrokerId id : entry.brokers) {
    excluded.try_emplace(
        id, Exclusion{fmt::format("being drained by the owner '{}'", entry.owner),
                      "use other brokers, until that owner applies settings without the drain"});
  }
}

std::optional<StoreUpdate> drain_update(DrainEntry wanted, bool only_adds, const State& state) {
  const ResourceKey key = drain_entry_key(wanted.owner);
  const auto stored = value_in(state.store_entries, key.name);

  const Result<DrainEntry> recorded = stored ? decode_drain_entry(*stored) : DrainEntry();
  if (only_adds) {
    if (!recorded) return std::nullopt;
    wanted.brokers.insert(recorded->brokers.begin(), recorded->brokers.end());
  }
  if (recorded && recorded->brokers == wanted.brokers) return std::nullopt;
  if (wanted.brokers.empty()) return StoreUpdate{{key, stored}};
  return StoreUpdate{{key, stored, encode(wanted)}};
}

}  // namespace

std::vector<StoreUpdate> drain_updates(const Desired& desired, const State& state,
                                       const PlanOptions& options) {
  const Settings& settings = options.settings;
  const DeclaredDrain& declared = settings.declared_drain;
  // The drain belongs to the settings file, so --owner counts only if the file names no owner.
  std::vector<std::string> owners = {declared.owner.empty() ? settings.owner : declared.owner};
  if (!desired.owners.empty()) owners = keys_of(settings.owners);
  std::vector<StoreUpdate> updates;
  if (owners.front().empty() || state.store_denied) return updates;
  const bool only_adds = !declared.is_complete || why_not_pruned(desired, options);
  for (const std::string& owner : owners) {
    if (auto update =
            drain_update({owner, owner == owners.front() ? declared.brokers : std::set<BrokerId>()},
                         only_adds, state))
      updates.push_back(std::move(*update));
  }
  return updates;
}

ExcludedBrokers excluded_brokers(const State& state, const PlanOptions& options,
                                 std::span<const StoreUpdate> updates) {
  ExcludedBrokers excluded;
  for (const auto& [item, data] : entries_in(state.store_entries, drain_entries)) {
    const ResourceKey key = store_entry_key(std::string(drain_entries) + item);
    const auto update = std::ranges::find_if(
        updates, [&](const StoreUpdate& one) { return one.put.resource == key; });
    // An update fails if someone else has changed the entry since it was planned.
    const bool is_replaced = update != updates.end() && update->put.from == data;
    exclude_recorded_drain(is_replaced ? update->put.to.value_or("") : std::string(data), excluded);
  }
  if (state.store_topic_entries) {
    for (const auto& [item, data] : entries_in(*state.store_topic_entries, drain_entries))
      exclude_recorded_drain(data, excluded);
  }
  for (const BrokerId id : options.settings.declared_drain.brokers) {
    excluded.try_emplace(
        id, Exclusion{"drained in the settings", "use other brokers, or take it out of drain"});
  }
  for (const BrokerId id : state.cordoned)
    excluded[id] = {"cordoned", "use other brokers, or clear its cordoned.log.dirs"};
  for (const BrokerId id : options.drained()) excluded.erase(id);
  return excluded;
}

ExcludedBrokers excluded_brokers(const Desired& desired, const State& state,
                                 const PlanOptions& options) {
  return excluded_brokers(state, options, drain_updates(desired, state, options));
}

std::set<BrokerId> closed_brokers(const ExcludedBrokers& excluded, const PlanOptions& options) {
  std::set<BrokerId> closed = options.drained();
  for (const auto& [id, why] : excluded) closed.insert(id);
  return closed;
}

std::vector<std::string> unreadable_drains(const State& state) {
  std::vector<std::string> messages;
  for (const auto& [item, data] : entries_in(state.store_entries, drain_entries)) {
    const auto entry = decode_drain_entry(data);
    if (entry) continue;
    messages.push_back(
        fmt::format("the record {}{} cannot be read, so new replicas may go to the brokers that it "
                    "drains: {}",
                    drain_entries, item, entry.error().message));
  }
  return messages;
}

}  // namespace topickeeper

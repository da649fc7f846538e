#include "cluster/store/throttles.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

// One resource's current throttles, and its throttle entry.
struct ThrottleState {
  ThrottleEntry entry;
  std::optional<std::string> stored;  // the entry as it is in the store
  TopicIdentity identity;
  ConfigMap config;
  bool exists = false;

  bool is_ours(const std::string& key) const {
    const ThrottleValues* values = find_in(entry.keys, key);
    const std::string* live = find_in(config, key);
    return values && live && contains(values->ours, *live);
  }

  std::optional<std::string> original_value(const std::string& key) const {
    return is_ours(key) ? entry.keys.at(key).original : value_in(config, key);
  }

  ThrottleWrites set(const ConfigMap& values) {
    ConfigMap wanted = config;
    for (const auto& [key, value] : values) {
      if (value_in(config, key) == value) continue;
      auto original = original_value(key);
      ThrottleValues& known = entry.keys[key];
      known.original = std::move(original);
      if (!contains(known.ours, value)) known.ours.push_back(value);
      wanted[key] = value;
    }
    if (entry.keys.empty()) return {};
    entry.restore_token.reset();
    const StoreEntryValue updated{throttle_entry_key(entry.resource), encode(entry)};
    ThrottleWrites writes;
    if (updated.value != stored)
      writes.store_entry = PutStoreEntry{updated.store_entry, stored, updated.value};
    if (auto changes = diff_configs(config, wanted); !changes.empty())
      writes.config = AlterConfig{entry.resource, identity, std::move(changes), {}, updated};
    return writes;
  }
};

Result<ThrottleState> throttle_state_of(const ResourceKey& resource, const State& state) {
  const std::string entry_name = throttle_entry_key(resource).name;
  ThrottleState current{{resource}, value_in(state.store_entries, entry_name)};
  if (current.stored) {
    auto entry = decode_throttle_entry(*current.stored);
    if (!entry) return fail("the record {} cannot be read: {}", entry_name, entry.error().message);
    current.entry = std::move(*entry);
  }
  if (resource.kind == ResourceKind::topic) {
    const TopicState* topic = find_in(state.topics, resource.name);
    if (!topic || topic->deleting) return current;
    current.identity = topic->identity;
  }
  const auto config = state.config_of(resource);
  if (!config) {
    return fail("the throttles of {} cannot be read: {}", to_string(resource),
                config.error().message);
  }
  current.config = *config;
  current.exists = true;
  return current;
}

std::string with_replicas(const std::optional<std::string>& list, std::vector<std::string> added) {
  if (list && trim(*list) == "*") return *list;
  if (list && !trim(*list).empty()) {
    const auto listed = split(*list, ',');
    std::erase_if(added, [&](const std::string& replica) { return contains(listed, replica); });
    added.emplace(added.begin(), trim(*list));
  }
  return join(added, ",");
}

}  // namespace

std::vector<Write> ThrottleWrites::in_order() const {
  std::vector<Write> writes;
  if (store_entry) writes.emplace_back(*store_entry);
  if (config) writes.emplace_back(*config);
  if (removal) writes.emplace_back(*removal);
  return writes;
}

Result<ThrottleWrites> throttle_topic(const std::string& topic, const std::vector<Move>& moves,
                                      const State& state) {
  std::vector<std::string> sources;
  std::vector<std::string> destinations;
  for (const Move& move : moves) {
    if (move.added().empty()) continue;
    for (const BrokerId id : move.from) sources.push_back(fmt::format("{}:{}", move.partition, id));
    for (const BrokerId id : move.added())
      destinations.push_back(fmt::format("{}:{}", move.partition, id));
  }
  if (destinations.empty()) return {};
  return throttle_state_of(topic_key(topic), state).map([&](ThrottleState current) {
    // Without a topic id, the write could hit a re-created topic of the same name.
    if (!current.exists) return ThrottleWrites();
    const std::string leader = "leader.replication.throttled.replicas";
    const std::string follower = "follower.replication.throttled.replicas";
    return current.set({{leader, with_replicas(current.original_value(leader), sources)},
                        {follower, with_replicas(current.original_value(follower), destinations)}});
  });
}

Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second,
                                       ExistingRate existing, const State& state) {
  return throttle_state_of(broker_key(broker), state).map([&](ThrottleState current) {
    ConfigMap rates;
    for (const char* key :
         {"leader.replication.throttled.rate", "follower.replication.throttled.rate"}) {
      if (existing == ExistingRate::replace || !current.original_value(key))
        rates[key] = std::to_string(bytes_per_second);
    }
    return current.set(rates);
  });
}

Result<ThrottleRestore> restore_throttles(const ResourceKey& resource, const State& state) {
  const ResourceKey entry_key = throttle_entry_key(resource);
  if (!state.store_entries.contains(entry_key.name)) return {};
  return throttle_state_of(resource, state).map([&](const ThrottleState& current) {
    // Include keys that seem to have their original value. Another run may have set one since the
    // read, or the read may be out of date.
    std::vector<ConfigChange> changes;
    for (const auto& [key, values] : current.entry.keys)
      changes.push_back({key, value_in(current.config, key), current.original_value(key)});
    ThrottleRestore restore{.store_entry = PutStoreEntry{entry_key, current.stored}};
    // If reads lag, a topic that seems to be gone may have been re-created and given our throttle.
    if ((current.exists || state.capabilities.reads_lag) && !changes.empty())
      restore.config = AlterConfig{resource, current.identity, std::move(changes)};
    return restore;
  });
}

ThrottleWrites writes_to_restore(const ThrottleRestore& restore) {
  const auto& [config, removal] = restore;
  if (!config || !removal) return {.config = config, .removal = removal};
  auto entry = decode_throttle_entry(removal->from.value_or("")).value_or(ThrottleEntry());
  entry.restore_token = random_id();
  const StoreEntryValue with_token{removal->resource, encode(entry)};
  AlterConfig undo = *config;
  undo.only_while = with_token;
  return {PutStoreEntry{with_token.store_entry, removal->from, with_token.value}, std::move(undo),
          PutStoreEntry{with_token.store_entry, with_token.value}};
}

std::vector<ResourceKey> throttled_resources(const State& state) {
  std::vector<ResourceKey> resources;
  for (const auto& [item, data] : entries_in(state.store_entries, throttle_entries)) {
    const size_t dot = item.find('.');
    const auto kind = parse_resource_kind(item.substr(0, dot));
    if (kind && dot != std::string::npos) resources.push_back({*kind, item.substr(dot + 1)});
  }
  return resources;
}

}  // namespace topickeeper

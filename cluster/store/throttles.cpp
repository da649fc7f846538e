#include "cluster/store/throttles.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

// One resource's throttles as they are, and what its record says of them.
struct Throttled {
  ThrottleEntry store_entry;
  std::optional<std::string> stored;
  TopicIdentity identity;
  ConfigMap config;
  bool exists = false;

  bool is_ours(const std::string& key) const {
    const ThrottleValues* values = find_in(store_entry.keys, key);
    const std::string* live = find_in(config, key);
    return values && live && contains(values->ours, *live);
  }

  std::optional<std::string> found(const std::string& key) const {
    return is_ours(key) ? store_entry.keys.at(key).found : value_in(config, key);
  }

  ThrottleWrites set(const ConfigMap& values) {
    ConfigMap wanted = config;
    for (const auto& [key, value] : values) {
      if (value_in(config, key) == value) continue;
      const auto original = found(key);
      ThrottleValues& recorded = store_entry.keys[key];
      recorded.found = original;
      if (!contains(recorded.ours, value)) recorded.ours.push_back(value);
      wanted[key] = value;
    }
    if (store_entry.keys.empty()) return {};
    store_entry.restoring.clear();
    const StoreEntryValue recorded{throttle_entry_key(store_entry.resource), encode(store_entry)};
    ThrottleWrites writes;
    if (recorded.value != stored)
      writes.store_entry = PutStoreEntry{recorded.store_entry, stored, recorded.value};
    if (auto changes = diff_configs(config, wanted); !changes.empty())
      writes.config = AlterConfig{store_entry.resource, identity, std::move(changes), {}, recorded};
    return writes;
  }
};

Result<Throttled> look_at(const ResourceKey& resource, const State& state) {
  const std::string record_name = throttle_entry_key(resource).name;
  Throttled throttled{{resource}, value_in(state.store_entries, record_name)};
  if (throttled.stored) {
    auto store_entry = decode_throttle_entry(*throttled.stored);
    if (!store_entry)
      return fail("the record {} cannot be read: {}", record_name, store_entry.error().message);
    throttled.store_entry = std::move(*store_entry);
  }
  if (resource.kind == ResourceKind::topic) {
    const TopicState* topic = find_in(state.topics, resource.name);
    if (!topic || topic->deleting) return throttled;
    throttled.identity = topic->identity;
  }
  const auto config = state.config_of(resource);
  if (!config) {
    return fail("the throttles of {} cannot be read: {}", to_string(resource),
                config.error().message);
  }
  throttled.config = *config;
  throttled.exists = true;
  return throttled;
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
  return look_at(topic_key(topic), state).map([&](Throttled throttled) {
    // With no identity to expect, the write would fit whichever namesake came next.
    if (!throttled.exists) return ThrottleWrites();
    const std::string leader = "leader.replication.throttled.replicas";
    const std::string follower = "follower.replication.throttled.replicas";
    return throttled.set({{leader, with_replicas(throttled.found(leader), sources)},
                          {follower, with_replicas(throttled.found(follower), destinations)}});
  });
}

Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second, bool keep_found,
                                       const State& state) {
  return look_at(broker_key(broker), state).map([&](Throttled throttled) {
    ConfigMap rates;
    for (const char* key :
         {"leader.replication.throttled.rate", "follower.replication.throttled.rate"}) {
      if (!keep_found || !throttled.found(key)) rates[key] = std::to_string(bytes_per_second);
    }
    return throttled.set(rates);
  });
}

Result<ThrottleRestore> restore_throttles(const ResourceKey& resource, const State& state) {
  const ResourceKey store_entry = throttle_entry_key(resource);
  if (!state.store_entries.contains(store_entry.name)) return {};
  return look_at(resource, state).map([&](const Throttled& throttled) {
    // Even a key that looks as it was found: another run may have set it since, or the read may
    // lag.
    std::vector<ConfigChange> undone;
    for (const auto& [key, values] : throttled.store_entry.keys)
      undone.push_back({key, value_in(throttled.config, key), throttled.found(key)});
    ThrottleRestore restoration{.store_entry = PutStoreEntry{store_entry, throttled.stored}};
    // Likewise a topic that looks gone may have a namesake, which our throttle has hit.
    if ((throttled.exists || state.capabilities.reads_lag) && !undone.empty())
      restoration.config = AlterConfig{resource, throttled.identity, std::move(undone)};
    return restoration;
  });
}

ThrottleWrites writes_to_restore(const ThrottleRestore& restoration) {
  const auto& [config, removal] = restoration;
  if (!config || !removal) return {.config = config, .removal = removal};
  auto store_entry = decode_throttle_entry(removal->from.value_or("")).value_or(ThrottleEntry());
  store_entry.restoring = random_id();
  const StoreEntryValue marked{removal->resource, encode(store_entry)};
  AlterConfig undo = *config;
  undo.only_while = marked;
  return {PutStoreEntry{marked.store_entry, removal->from, marked.value}, std::move(undo),
          PutStoreEntry{marked.store_entry, marked.value}};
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

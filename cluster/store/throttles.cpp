#include "cluster/store/throttles.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {
namespace {

constexpr const char* leader_list = "leader.replication.throttled.replicas";
constexpr const char* follower_list = "follower.replication.throttled.replicas";
constexpr std::array rate_keys = {"leader.replication.throttled.rate",
                                  "follower.replication.throttled.rate"};

// Items of the form "PARTITION:BROKER".
using ReplicaList = std::vector<std::string>;

ReplicaList items_of(const std::optional<std::string>& list) {
  ReplicaList items;
  if (!list) return items;
  for (const std::string_view item : split(*list, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return items;
}

ReplicaList sorted_items_of(const std::optional<std::string>& list) {
  ReplicaList items = items_of(list);
  std::ranges::sort(items);
  return items;
}

// The replicas that a list has to name for these moves: the old ones send, and the new ones fetch.
ReplicaList replicas_for(std::string_view key, const std::vector<Move>& moves) {
  ReplicaList items;
  std::set<std::pair<int, BrokerId>> seen;  // two entries may name one partition
  for (const Move& move : moves) {
    const Replicas added = move.added();
    if (added.empty()) continue;
    for (const BrokerId id : key == leader_list ? move.from : added) {
      if (seen.emplace(move.partition, id).second)
        items.push_back(fmt::format("{}:{}", move.partition, id));
    }
  }
  return items;
}

// One resource's current throttles, and its throttle entry.
struct ThrottleState {
  ThrottleEntry entry;
  std::optional<std::string> stored;  // the entry as it is in the store
  TopicIdentity identity;
  ConfigMap config;
  bool exists = false;

  // Our rates, or the replicas that we may have listed.
  std::set<std::string> our_items(const std::string& key) const {
    std::set<std::string> items;
    for (const std::string& value : value_in(entry.keys, key).value_or(ThrottleValues()).ours) {
      for (std::string& item : items_of(value)) items.insert(std::move(item));
    }
    return items;
  }

  bool is_hidden(const std::string& key) const { return value_in(config, key) == hidden_rate; }

  // We record no key that has a hidden rate already. So a recorded one has the rate we set last.
  std::optional<std::string> presumed_value(const std::string& key) const {
    const ThrottleValues* values = find_in(entry.keys, key);
    if (is_hidden(key) && values && !values->ours.empty()) return values->ours.back();
    return value_in(config, key);
  }

  bool is_hidden_and_of_others(const std::string& key) const {
    return presumed_value(key) == hidden_rate;
  }

  // A list changes with every move that starts or ends, and a lagging read may show any earlier
  // version. So it is ours if it consists of our replicas and those that it had before.
  bool is_ours(const std::string& key) const {
    const ThrottleValues* values = find_in(entry.keys, key);
    const ReplicaList live = items_of(presumed_value(key));
    if (!values || live.empty()) return false;
    const std::set<std::string> ours = our_items(key);
    const ReplicaList original = items_of(values->original);
    const auto is_our_item = [&](const std::string& item) { return ours.contains(item); };
    return std::ranges::any_of(live, is_our_item) &&
           std::ranges::all_of(live, [&](const std::string& item) {
             return is_our_item(item) || contains(original, item);
           });
  }

  std::optional<std::string> original_value(const std::string& key) const {
    return is_ours(key) ? entry.keys.at(key).original : value_in(config, key);
  }

  // What the list should hold besides our replicas. Someone may have added to our value.
  std::optional<std::string> list_of_others(const std::string& key) const {
    auto original = original_value(key);
    const ThrottleValues* values = find_in(entry.keys, key);
    if (!values || original == values->original) return original;
    ReplicaList items = items_of(original);
    const std::set<std::string> ours = our_items(key);
    if (std::erase_if(items, [&](const std::string& item) { return ours.contains(item); }) == 0)
      return original;
    return join(items, ",");
  }

  // Records that `key` may get `items` from us, and that it held `original` before.
  void remember(const std::string& key, std::optional<std::string> original, ReplicaList items) {
    std::set<std::string> known = our_items(key);
    std::erase_if(items, [&](const std::string& item) { return !known.insert(item).second; });
    ThrottleValues& values = entry.keys[key];
    values.original = std::move(original);
    if (!items.empty()) values.ours.push_back(join(items, ","));
  }

  ThrottleWrites write(std::vector<ConfigChange> changes) {
    if (entry.keys.empty()) return {};
    entry.restore_token.reset();
    if (!changes.empty()) entry.set_token = random_id();
    const StoreEntryValue updated{throttle_entry_key(entry.resource), encode(entry)};
    ThrottleWrites writes;
    if (updated.value != stored)
      writes.store_entry = PutStoreEntry{updated.store_entry, stored, updated.value};
    if (!changes.empty())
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

std::string with_replicas(const std::optional<std::string>& list, ReplicaList added) {
  const ReplicaList listed = items_of(list);
  std::erase_if(added, [&](const std::string& replica) { return contains(listed, replica); });
  if (!listed.empty()) added.emplace(added.begin(), trim(*list));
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

size_t throttle_list_size(const Move& move) {
  const auto size_in = [&](const char* key) { return join(replicas_for(key, {move}), ",").size(); };
  return std::max(size_in(leader_list), size_in(follower_list)) + 1;
}

Result<ThrottleWrites> throttle_topic(const std::string& topic, std::vector<Move> listed,
                                      const std::vector<Move>& planned, const State& state,
                                      ListWrite when) {
  auto current = throttle_state_of(topic_key(topic), state);
  if (!current) return fail(current.error());
  // Without a topic id, the write could hit a re-created topic of the same name.
  if (!current->exists) return {};
  std::ranges::stable_sort(listed, {}, &Move::partition);
  std::set<int> partitions;
  for (const Move& move : listed) partitions.insert(move.partition);
  ThrottleEntry& entry = current->entry;
  if (current->stored && (entry.restore_token || entry.listed != partitions))
    when = ListWrite::always;
  entry.listed = std::move(partitions);
  std::vector<ConfigChange> changes;
  for (const char* key : {follower_list, leader_list}) {
    const auto others = current->list_of_others(key);
    if (others && trim(*others) == "*") continue;
    const std::string list = with_replicas(others, replicas_for(key, listed));
    if (list.size() > max_throttle_list_size) {
      return fail(ErrorCode::rejected, "{} would be longer than the {} characters that Kafka takes",
                  key, max_throttle_list_size);
    }
    const auto live = value_in(current->config, key);
    const bool is_set = live && sorted_items_of(live) == sorted_items_of(list);
    if (is_set && when == ListWrite::if_changed) continue;
    changes.push_back({key, live, is_set ? *live : list});
    current->remember(key, others, replicas_for(key, planned));
    current->remember(key, others, replicas_for(key, listed));
  }
  return current->write(std::move(changes));
}

std::set<int> listed_partitions(const std::string& topic, const State& state) {
  const auto current = throttle_state_of(topic_key(topic), state);
  return current ? current->entry.listed : std::set<int>();
}

bool is_listed_as_throttled(const std::string& topic, const Move& move, const State& state) {
  const TopicState* live = find_in(state.topics, topic);
  const ReplicaList wanted = replicas_for(follower_list, {move});
  return live && !wanted.empty() &&
         contains(items_of(value_in(live->config, follower_list)), wanted.front());
}

bool has_hidden_rate_of_others(BrokerId broker, const State& state) {
  const auto current = throttle_state_of(broker_key(broker), state);
  return current && std::ranges::any_of(rate_keys, [&](const char* key) {
           return current->is_hidden_and_of_others(key);
         });
}

Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second,
                                       ExistingRate existing, const State& state) {
  return throttle_state_of(broker_key(broker), state).map([&](ThrottleState current) {
    const std::string rate = std::to_string(bytes_per_second);
    std::vector<ConfigChange> changes;
    for (const char* key : rate_keys) {
      auto original = current.original_value(key);
      if (current.is_hidden_and_of_others(key)) continue;
      if (existing == ExistingRate::keep && original && !current.is_ours(key)) continue;
      std::erase(current.entry.keys[key].ours, rate);  // so that it comes last
      current.remember(key, std::move(original), {rate});
      changes.push_back({key, value_in(current.config, key), rate});
    }
    return current.write(std::move(changes));
  });
}

bool was_rate_undone(BrokerId broker, int64_t bytes_per_second, ExistingRate existing,
                     const State& state) {
  const auto current = throttle_state_of(broker_key(broker), state);
  if (!current) return false;
  if (current->entry.restore_token) return true;
  return std::ranges::any_of(rate_keys, [&](const char* key) {
    if (current->is_hidden_and_of_others(key)) return false;
    const auto live = current->presumed_value(key);
    if (!current->entry.keys.contains(key)) return !live || existing == ExistingRate::replace;
    return current->is_ours(key) && live != std::to_string(bytes_per_second);
  });
}

bool has_our_rate_within(BrokerId broker, int64_t bytes_per_second, const State& state) {
  const auto current = throttle_state_of(broker_key(broker), state);
  if (!current || current->entry.restore_token) return false;
  return std::ranges::all_of(rate_keys, [&](const char* key) {
    return current->is_ours(key) &&
           parse_integer(current->config.at(key)).value_or(INT64_MAX) <= bytes_per_second;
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

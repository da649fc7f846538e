#include "cluster/store/entries.h"

#include "base/encoding.h"
#include "cluster/resources/entities.h"
#include "cluster/store/json.h"

namespace topickeeper {

void fields(auto& io, stored::Is<OwnerEntry> auto& entry) {
  io.required("owner", entry.owner);
  io("identity", entry.identity);
}

void fields(auto& io, stored::Is<PauseEntry> auto& entry) {
  io.required("glob", entry.glob);
  io.required("until", entry.until);
  io("reason", entry.reason);
}

void fields(auto& io, stored::Is<DrainEntry> auto& entry) {
  io.required("owner", entry.owner);
  io.required("brokers", entry.brokers);
}

void fields(auto& io, stored::Is<MoveEntry> auto& entry) {
  io("identity", entry.identity);
  io.required("moves", entry.moves);
  io.required("throttle", entry.throttle);
  io("accepted_losses", entry.accepted_losses);
  io("owner", entry.owner);
  io("runner", entry.runner);
  io("allowed", entry.allowed);
  io("drained", entry.drained);
  io("cancelled", entry.cancelled);
  io("claimed_at", entry.claimed_at);
}

void fields(auto& io, stored::Is<HeartbeatEntry> auto& entry) { io.required("until", entry.until); }

void fields(auto& io, stored::Is<RebalancerEntry> auto& entry) {
  io.required("runner", entry.runner);
  io.required("until", entry.until);
}

void fields(auto& io, stored::Is<LeaseEntry> auto& entry) {
  io.required("owners", entry.owners);
  io.required("until", entry.until);
}
void fields(auto& io, stored::Is<PasswordEntry> auto& entry) {
  io.required("password_version", entry.password_version);
}
void fields(auto& io, stored::Is<ThrottleValues> auto& values) {
  io("found", values.original);
  io.required("ours", values.ours);
}

void fields(auto& io, stored::Is<ThrottleEntry> auto& entry) {
  io.required("resource", entry.resource);
  io.required("keys", entry.keys);
  io.empty_if_unset("restoring", entry.restore_token);
  io("setting", entry.set_token);
  io("listed", entry.listed);
}

namespace {

template <typename Entry>
Result<Entry> decode_entry(int version, std::string_view data) {
  return stored::parse(version, data, [](const stored::Json& json) { return json.get<Entry>(); });
}

std::string entry_item(const ResourceKey& resource) {
  return fmt::format("{}.{}", to_string(resource.kind), sanitise(resource.name));
}

}  // namespace

ResourceKey owner_entry_key(std::string_view topic) {
  return store_entry_key(std::string(owner_entries).append(topic));
}

ResourceKey owner_entry_key(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return owner_entry_key(resource.name);
  return store_entry_key(std::string(entity_owner_entries) + entry_item(resource));
}

std::string consent_entries_of(const ResourceKey& resource) {
  return fmt::format("{}{}@", consent_entries, entry_item(resource));
}

std::optional<ResourceKey> owned_entity(std::string_view item) {
  const size_t dot = item.find('.');
  const auto kind = parse_resource_kind(item.substr(0, dot));
  if (!kind || !is_entity(*kind) || dot == std::string_view::npos) return std::nullopt;
  return ResourceKey{*kind, desanitise(item.substr(dot + 1))};
}

// The glob is hex-encoded, because it may contain characters that a znode name cannot.
ResourceKey pause_entry_key(std::string_view glob) {
  return store_entry_key(std::string(pause_entries) + to_hex(glob));
}

// The prefix keeps an owner such as ".." from being an invalid znode name.
ResourceKey drain_entry_key(std::string_view owner) {
  return store_entry_key(fmt::format("{}owner.{}", drain_entries, sanitise(owner)));
}

ResourceKey placement_entry_key(std::string_view topic) {
  return store_entry_key(std::string(placement_entries).append(topic));
}

ResourceKey move_entry_key(std::string_view topic, int slot) {
  const std::string suffix = slot == 0 ? "" : fmt::format("{}{}", move_slot_separator, slot);
  return store_entry_key(fmt::format("{}{}{}", move_entries, topic, suffix));
}

ResourceKey heartbeat_entry_key(std::string_view runner_id) {
  return store_entry_key(fmt::format("{}{}", heartbeat_entries, runner_id));
}

ResourceKey rebalancer_entry_key() {
  return store_entry_key(std::string(daemon_entries) + "rebalancer");
}

ResourceKey lease_entry_key(std::string_view runner_id) {
  return store_entry_key(std::string(lease_entries).append(runner_id));
}

ResourceKey password_entry_key(const ResourceKey& user) {
  return store_entry_key(std::string(password_entries) + entry_item(user));
}

ResourceKey throttle_entry_key(const ResourceKey& throttled) {
  return store_entry_key(
      fmt::format("{}{}.{}", throttle_entries, to_string(throttled.kind), throttled.name));
}

std::string encode(const OwnerEntry& entry) {
  return stored::dump(stored::version::owner_entry, entry);
}

std::string encode(const PauseEntry& entry) {
  stored::Json json = entry;
  if (entry.reason.empty()) json.erase("reason");
  return stored::dump(stored::version::pause_entry, std::move(json));
}

std::string encode(const DrainEntry& entry) {
  return stored::dump(stored::version::drain_entry, entry);
}

std::string encode(const MoveEntry& entry) {
  stored::Json json = entry;
  for (const char* key :
       {"accepted_losses", "owner", "runner", "allowed", "drained", "cancelled", "claimed_at"}) {
    if (json.at(key).empty()) json.erase(key);
  }
  return stored::dump(stored::version::move_entry, std::move(json));
}

std::string encode(const HeartbeatEntry& entry) {
  return stored::dump(stored::version::heartbeat_entry, entry);
}

std::string encode(const RebalancerEntry& entry) {
  return stored::dump(stored::version::rebalancer_entry, entry);
}

std::string encode(const LeaseEntry& entry) {
  return stored::dump(stored::version::lease_entry, entry);
}

std::string encode(const PasswordEntry& entry) {
  return stored::dump(stored::version::password_entry, entry);
}

std::string encode(const ThrottleEntry& entry) {
  stored::Json json = entry;
  if (!entry.restore_token) json.erase("restoring");
  if (!entry.set_token) json.erase("setting");
  if (entry.listed.empty()) json.erase("listed");
  return stored::dump(stored::version::throttle_entry, std::move(json));
}

std::string marker_entry() {
  return stored::dump(stored::version::marker_entry, stored::Json::object());
}

Result<OwnerEntry> decode_owner_entry(std::string_view data) {
  return decode_entry<OwnerEntry>(stored::version::owner_entry, data);
}

Result<PauseEntry> decode_pause_entry(std::string_view data) {
  return decode_entry<PauseEntry>(stored::version::pause_entry, data);
}

Result<DrainEntry> decode_drain_entry(std::string_view data) {
  return decode_entry<DrainEntry>(stored::version::drain_entry, data);
}

Result<MoveEntry> decode_move_entry(std::string_view data) {
  return decode_entry<MoveEntry>(stored::version::move_entry, data);
}

Result<HeartbeatEntry> decode_heartbeat_entry(std::string_view data) {
  return decode_entry<HeartbeatEntry>(stored::version::heartbeat_entry, data);
}

Result<LeaseEntry> decode_lease_entry(std::string_view data) {
  return decode_entry<LeaseEntry>(stored::version::lease_entry, data);
}

Result<PasswordEntry> decode_password_entry(std::string_view data) {
  return decode_entry<PasswordEntry>(stored::version::password_entry, data);
}

std::optional<RebalancerEntry> rebalancer_lease(const ByName<std::string>& entries) {
  const auto data = entries.find(rebalancer_entry_key().name);
  if (data == entries.end()) return std::nullopt;
  const auto entry = decode_entry<RebalancerEntry>(stored::version::rebalancer_entry, data->second);
  return entry ? std::optional(*entry) : std::nullopt;
}

Result<ThrottleEntry> decode_throttle_entry(std::string_view data) {
  return decode_entry<ThrottleEntry>(stored::version::throttle_entry, data);
}

std::optional<MoveEntry> find_move_entry(const ByName<std::string>& entries,
                                         std::string_view topic) {
  const auto stored = entries.find(move_entry_key(topic).name);
  auto entry = decode_move_entry(stored == entries.end() ? "" : stored->second);
  if (!entry) return std::nullopt;
  return std::move(*entry);
}

ByName<std::string_view> entries_in(const ByName<std::string>& entries, std::string_view group) {
  ByName<std::string_view> items;
  for (auto at = entries.lower_bound(group); at != entries.end() && at->first.starts_with(group);
       ++at) {
    items.emplace_hint(items.end(), at->first.substr(group.size()), at->second);
  }
  return items;
}

}  // namespace topickeeper

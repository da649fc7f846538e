#include "cluster/store/entries.h"

#include "cluster/resources/entities.h"
#include "cluster/store/json.h"

namespace topickeeper {

void fields(auto& io, stored::Is<OwnerEntry> auto& record) {
  io.required("owner", record.owner);
  io("identity", record.identity);
}

void fields(auto& io, stored::Is<PauseEntry> auto& record) {
  io.required("glob", record.glob);
  io.required("until", record.until);
}

void fields(auto& io, stored::Is<MoveEntry> auto& record) {
  io("identity", record.identity);
  io.required("moves", record.moves);
  io.required("throttle", record.throttle);
  io("accepted_losses", record.accepted_losses);
}

void fields(auto& io, stored::Is<ThrottleValues> auto& values) {
  io("found", values.found);
  io.required("ours", values.ours);
}

void fields(auto& io, stored::Is<ThrottleEntry> auto& record) {
  io.required("resource", record.resource);
  io.required("keys", record.keys);
  io("restoring", record.restoring);
}

namespace {

template <typename Record>
Result<Record> decode_record(int version, std::string_view data) {
  return stored::parse(version, data, [](const stored::Json& json) { return json.get<Record>(); });
}

std::string record_item(const ResourceKey& resource) {
  return fmt::format("{}.{}", to_string(resource.kind), sanitise(resource.name));
}

}  // namespace

ResourceKey owner_entry_key(std::string_view topic) {
  return store_entry_key(std::string(owner_entries).append(topic));
}

ResourceKey owner_entry_key(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return owner_entry_key(resource.name);
  return store_entry_key(std::string(entity_owner_entries) + record_item(resource));
}

std::string consent_entries_of(const ResourceKey& resource) {
  return fmt::format("{}{}@", consent_entries, record_item(resource));
}

std::optional<ResourceKey> owned_entity(std::string_view item) {
  const size_t dot = item.find('.');
  const auto kind = parse_resource_kind(item.substr(0, dot));
  if (!kind || !is_entity(*kind) || dot == std::string_view::npos) return std::nullopt;
  return ResourceKey{*kind, desanitise(item.substr(dot + 1))};
}

// In hex, since a glob may hold characters that a znode's name cannot.
ResourceKey pause_entry_key(std::string_view glob) {
  std::string name(pause_entries);
  for (const char c : glob) name += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return store_entry_key(name);
}

ResourceKey move_entry_key(std::string_view topic) {
  return store_entry_key(fmt::format("{}{}", move_entries, topic));
}

ResourceKey throttle_entry_key(const ResourceKey& throttled) {
  return store_entry_key(
      fmt::format("{}{}.{}", throttle_entries, to_string(throttled.kind), throttled.name));
}

std::string encode(const OwnerEntry& record) {
  return stored::dump(stored::version::owner_entry, record);
}

std::string encode(const PauseEntry& record) {
  return stored::dump(stored::version::pause_entry, record);
}

std::string encode(const MoveEntry& record) {
  stored::Json json = record;
  if (record.accepted_losses.empty()) json.erase("accepted_losses");
  return stored::dump(stored::version::move_entry, std::move(json));
}

std::string encode(const ThrottleEntry& record) {
  stored::Json json = record;
  if (record.restoring.empty()) json.erase("restoring");
  return stored::dump(stored::version::throttle_entry, std::move(json));
}

std::string marker_entry() {
  return stored::dump(stored::version::marker_entry, stored::Json::object());
}

Result<OwnerEntry> decode_owner_entry(std::string_view data) {
  return decode_record<OwnerEntry>(stored::version::owner_entry, data);
}

Result<PauseEntry> decode_pause_entry(std::string_view data) {
  return decode_record<PauseEntry>(stored::version::pause_entry, data);
}

Result<MoveEntry> decode_move_entry(std::string_view data) {
  return decode_record<MoveEntry>(stored::version::move_entry, data);
}

Result<ThrottleEntry> decode_throttle_entry(std::string_view data) {
  return decode_record<ThrottleEntry>(stored::version::throttle_entry, data);
}

std::optional<MoveEntry> find_move_entry(const ByName<std::string>& records,
                                         std::string_view topic) {
  const auto stored = records.find(move_entry_key(topic).name);
  auto record = decode_move_entry(stored == records.end() ? "" : stored->second);
  if (!record) return std::nullopt;
  return std::move(*record);
}

ByName<std::string_view> entries_in(const ByName<std::string>& records, std::string_view group) {
  ByName<std::string_view> items;
  for (auto at = records.lower_bound(group); at != records.end() && at->first.starts_with(group);
       ++at) {
    items.emplace_hint(items.end(), at->first.substr(group.size()), at->second);
  }
  return items;
}

}  // namespace topickeeper

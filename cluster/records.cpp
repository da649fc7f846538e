#include "cluster/records.h"

#include "cluster/entities.h"
#include "cluster/json.h"

namespace topickeeper {

void fields(auto& io, stored::Is<OwnerRecord> auto& record) {
  io.required("owner", record.owner);
  io("identity", record.identity);
}

void fields(auto& io, stored::Is<PauseRecord> auto& record) {
  io.required("glob", record.glob);
  io.required("until", record.until);
}

void fields(auto& io, stored::Is<MoveRecord> auto& record) {
  io("identity", record.identity);
  io.required("moves", record.moves);
  io.required("throttle", record.throttle);
  io("accepted_losses", record.accepted_losses);
}

void fields(auto& io, stored::Is<ThrottleValues> auto& values) {
  io("found", values.found);
  io.required("ours", values.ours);
}

void fields(auto& io, stored::Is<ThrottleRecord> auto& record) {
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

ResourceKey owner_record_key(std::string_view topic) {
  return record_key(std::string(owner_records).append(topic));
}

ResourceKey owner_record_key(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return owner_record_key(resource.name);
  return record_key(std::string(entity_owner_records) + record_item(resource));
}

std::string consent_records_of(const ResourceKey& resource) {
  return fmt::format("{}{}@", consent_records, record_item(resource));
}

std::optional<ResourceKey> owned_entity(std::string_view item) {
  const size_t dot = item.find('.');
  const auto kind = parse_resource_kind(item.substr(0, dot));
  if (!kind || !is_entity(*kind) || dot == std::string_view::npos) return std::nullopt;
  return ResourceKey{*kind, desanitise(item.substr(dot + 1))};
}

// In hex, since a glob may hold characters that a znode's name cannot.
ResourceKey pause_record_key(std::string_view glob) {
  std::string name(pause_records);
  for (const char c : glob) name += fmt::format("{:02x}", static_cast<unsigned char>(c));
  return record_key(name);
}

ResourceKey move_record_key(std::string_view topic) {
  return record_key(fmt::format("{}{}", move_records, topic));
}

ResourceKey throttle_record_key(const ResourceKey& throttled) {
  return record_key(
      fmt::format("{}{}.{}", throttle_records, to_string(throttled.kind), throttled.name));
}

std::string encode(const OwnerRecord& record) {
  return stored::dump(stored::version::owner_record, record);
}

std::string encode(const PauseRecord& record) {
  return stored::dump(stored::version::pause_record, record);
}

std::string encode(const MoveRecord& record) {
  stored::Json json = record;
  if (record.accepted_losses.empty()) json.erase("accepted_losses");
  return stored::dump(stored::version::move_record, std::move(json));
}

std::string encode(const ThrottleRecord& record) {
  stored::Json json = record;
  if (record.restoring.empty()) json.erase("restoring");
  return stored::dump(stored::version::throttle_record, std::move(json));
}

std::string marker_record() {
  return stored::dump(stored::version::marker_record, stored::Json::object());
}

Result<OwnerRecord> decode_owner_record(std::string_view data) {
  return decode_record<OwnerRecord>(stored::version::owner_record, data);
}

Result<PauseRecord> decode_pause_record(std::string_view data) {
  return decode_record<PauseRecord>(stored::version::pause_record, data);
}

Result<MoveRecord> decode_move_record(std::string_view data) {
  return decode_record<MoveRecord>(stored::version::move_record, data);
}

Result<ThrottleRecord> decode_throttle_record(std::string_view data) {
  return decode_record<ThrottleRecord>(stored::version::throttle_record, data);
}

std::optional<MoveRecord> find_move_record(const ByName<std::string>& records,
                                           std::string_view topic) {
  const auto stored = records.find(move_record_key(topic).name);
  auto record = decode_move_record(stored == records.end() ? "" : stored->second);
  if (!record) return std::nullopt;
  return std::move(*record);
}

ByName<std::string_view> records_in(const ByName<std::string>& records, std::string_view group) {
  ByName<std::string_view> items;
  for (auto at = records.lower_bound(group); at != records.end() && at->first.starts_with(group);
       ++at) {
    items.emplace_hint(items.end(), at->first.substr(group.size()), at->second);
  }
  return items;
}

}  // namespace topickeeper

#include "cluster/records.h"

#include "cluster/entities.h"
#include "cluster/json.h"

namespace topickeeper {

using stored::Json;

ResourceKey owner_record_key(std::string_view topic) {
  return record_key(std::string(owner_records).append(topic));
}

ResourceKey owner_record_key(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return owner_record_key(resource.name);
  return record_key(fmt::format("{}{}.{}", entity_owner_records, to_string(resource.kind),
                                sanitise(resource.name)));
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
  return stored::dump({{"owner", record.owner}, {"identity", record.identity}});
}

std::string encode(const PauseRecord& record) {
  return stored::dump({{"glob", record.glob}, {"until", record.until}});
}

std::string encode(const MoveRecord& record) {
  return stored::dump(
      {{"identity", record.identity}, {"moves", record.moves}, {"throttle", record.throttle}});
}

std::string encode(const ThrottleRecord& record) {
  Json keys = Json::object();
  for (const auto& [key, values] : record.keys) {
    keys[key] = {{"found", values.found}, {"ours", values.ours}};
  }
  Json fields = {{"resource", record.resource}, {"keys", keys}};
  if (!record.restoring.empty()) fields["restoring"] = record.restoring;
  return stored::dump(std::move(fields));
}

Result<OwnerRecord> decode_owner_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    return OwnerRecord{json.at("owner"), json.at("identity")};
  });
}

Result<PauseRecord> decode_pause_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    return PauseRecord{json.at("glob"), json.at("until")};
  });
}

Result<MoveRecord> decode_move_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    return MoveRecord{json.at("identity"), json.at("moves"), json.at("throttle")};
  });
}

Result<ThrottleRecord> decode_throttle_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    ThrottleRecord record{.resource = json.at("resource"),
                          .restoring = json.value("restoring", "")};
    for (const auto& [key, values] : json.at("keys").get_ref<const Json::object_t&>()) {
      record.keys[key] = {stored::optional_at<std::string>(values, "found"), values.at("ours")};
    }
    return record;
  });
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

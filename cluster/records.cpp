#include "cluster/records.h"

#include "cluster/json.h"

namespace topickeeper {

using stored::Json;

ResourceKey move_record_key(std::string_view topic) {
  return record_key(fmt::format("{}{}", move_records, topic));
}

ResourceKey throttle_record_key(const ResourceKey& throttled) {
  return record_key(
      fmt::format("{}{}.{}", throttle_records, to_string(throttled.kind), throttled.name));
}

std::string encode(const MoveRecord& record) {
  return stored::dump({{"identity", record.identity}, {"moves", record.moves}});
}

std::string encode(const ThrottleRecord& record) {
  Json keys = Json::object();
  for (const auto& [key, values] : record.keys) {
    keys[key] = {{"found", stored::nullable(values.found)}, {"ours", values.ours}};
  }
  return stored::dump({{"resource", record.resource}, {"keys", keys}});
}

Result<MoveRecord> decode_move_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    return MoveRecord{json.at("identity"), json.at("moves")};
  });
}

Result<ThrottleRecord> decode_throttle_record(std::string_view data) {
  return stored::parse(data, [](const Json& json) {
    ThrottleRecord record{json.at("resource")};
    for (const auto& [key, values] : json.at("keys").get_ref<const Json::object_t&>()) {
      record.keys[key] = {stored::optional_at<std::string>(values, "found"), values.at("ours")};
    }
    return record;
  });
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

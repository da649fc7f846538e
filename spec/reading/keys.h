#pragma once

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "spec/reading/values.h"

namespace topickeeper::spec {

// What a key takes, in JSON Schema's terms.
enum class ValueType { boolean, integer, string, array, object };

// One table can serve several kinds of map. Each table defines a bit for each of its kinds.
using MapKinds = unsigned;
inline constexpr MapKinds in_any_map = ~MapKinds{0};

// A row of such a table. A table that needs more columns may use its own type with these members.
template <typename Target>
struct KeyDefinition {
  std::string_view name;
  ValueType type;
  std::string_view description;
  void (*read)(const Node& value, Target& target, ReadContext& context);
  MapKinds allowed_in = in_any_map;
};

// The `read` of a row that only stores what `Read` returns in a member.
template <auto Member, auto Read, typename Target>
void read_into(const Node& value, Target& target, ReadContext& context) {
  target.*Member = Read(value, context);
}

struct KeyInfo {
  std::string_view name;
  ValueType type;
  std::string_view description;
};

using KeyList = std::vector<KeyInfo>;

template <typename Row, size_t Count>
KeyList list_keys(const std::array<Row, Count>& keys, MapKinds map_kind = in_any_map) {
  KeyList key_list;
  for (const Row& key : keys) {
    if ((key.allowed_in & map_kind) == map_kind)
      key_list.push_back({key.name, key.type, key.description});
  }
  return key_list;
}

void report_unknown_key(const Node& key, const KeyList& key_list, ReadContext& context);

void require_keys(const Node& map, std::initializer_list<std::string_view> keys,
                  ReadContext& context);

// Checks that the value is 1.
void read_format_version(const Node& value, ReadContext& context);

// Reads each entry of `map` by its row. `what` names the map, as in "a topic". Keys that start
// with "x-" are skipped. Returns false if it is not a map.
template <typename Row, size_t Count, typename Target>
bool read_keys(const Node& map, const std::array<Row, Count>& keys, std::string_view what,
               Target& target, ReadContext& context, MapKinds map_kind = in_any_map) {
  if (!expect(map, Kind::map, what, context)) return false;
  for (const yaml::Entry& entry : map.entries()) {
    const std::string_view name = entry.key.text();
    if (name.starts_with("x-")) continue;
    const auto* const key = std::ranges::find(keys, name, &Row::name);
    if (key == keys.end()) {
      report_unknown_key(entry.key, list_keys(keys, map_kind), context);
    } else if ((key->allowed_in & map_kind) != map_kind) {
      context.error(entry.key, {fmt::format("'{}' cannot be set in {}", name, what)});
    } else {
      key->read(entry.value, target, context);
    }
  }
  return true;
}

// Whether a map holds the values for all clusters, or is an entry under `clusters`.
enum class KeyLevel { common, per_cluster };

// The keys of each kind of map, for the schemas and for redaction. Each function is defined next to
// the table that reads the map.
KeyList document_key_list();
KeyList topic_key_list(KeyLevel level);
KeyList defaults_key_list(KeyLevel level);
KeyList profile_key_list(KeyLevel level);
KeyList entity_key_list(ResourceKind kind, KeyLevel level = KeyLevel::common);
KeyList waiver_key_list();
KeyList settings_key_list(KeyLevel level);
KeyList creation_defaults_key_list();
KeyList rebalance_key_list();
KeyList policy_key_list();
KeyList owner_key_list();
KeyList budget_key_list();
KeyList config_bounds_key_list();

}  // namespace topickeeper::spec

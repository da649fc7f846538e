#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>
#include <vector>

#include "spec/reading/values.h"

// Maps whose keys come from a table.
namespace topickeeper::spec {

// What a key takes, in JSON Schema's terms.
enum class ValueType { boolean, integer, string, array, object };

// One table can serve maps in several places, each a bit of its own choosing.
using Places = unsigned;
inline constexpr Places anywhere = ~Places{0};

// A row of such a table. A table that needs more columns has its own row, with these members.
template <typename Target>
struct Key {
  std::string_view name;
  ValueType type;
  std::string_view description;
  void (*read)(const Node& value, Target& target, Source& source);
  Places places = anywhere;
};

struct KeyOutline {
  std::string_view name;
  ValueType type;
  std::string_view description;
};

using Outline = std::vector<KeyOutline>;

// The keys that read_keys accepts in `place`.
template <typename Row, size_t Count>
Outline outline_of(const std::array<Row, Count>& keys, Places place = anywhere) {
  Outline outline;
  for (const Row& key : keys) {
    if ((key.places & place) == place) outline.push_back({key.name, key.type, key.description});
  }
  return outline;
}

void report_unknown_key(const Node& key, std::span<const std::string_view> known, Source& source);

// `version: 1`.
void read_format_version(const Node& value, Source& source);

// Reads each entry of `map` by its row. `what` names the map, as in "a topic". Keys that start
// with "x-" are skipped. False if it is not a map.
template <typename Row, size_t Count, typename Target>
bool read_keys(const Node& map, const std::array<Row, Count>& keys, std::string_view what,
               Target& target, Source& source, Places place = anywhere) {
  if (!expect(map, Kind::map, what, source)) return false;
  for (const yaml::Entry& entry : map.entries()) {
    const std::string_view name = entry.key.text();
    if (name.starts_with("x-")) continue;
    const auto* const key = std::ranges::find(keys, name, &Row::name);
    if (key == keys.end()) {
      std::vector<std::string_view> known;
      for (const Row& other : keys) {
        if ((other.places & place) == place) known.push_back(other.name);
      }
      report_unknown_key(entry.key, known, source);
    } else if ((key->places & place) != place) {
      source.error(entry.key, {fmt::format("'{}' cannot be set in {}", name, what)});
    } else {
      key->read(entry.value, target, source);
    }
  }
  return true;
}

}  // namespace topickeeper::spec

#pragma once

#include <algorithm>
#include <optional>

namespace topickeeper {

// The value stored under `key`, or null.
template <typename Map, typename Key>
auto* find_in(Map& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

// A copy of the value stored under `key`, if there is one.
template <typename Map, typename Key>
std::optional<typename Map::mapped_type> value_in(const Map& map, const Key& key) {
  const auto* found = find_in(map, key);
  if (!found) return std::nullopt;
  return *found;
}

template <typename Range, typename Value>
bool contains(const Range& range, const Value& value) {
  return std::find(range.begin(), range.end(), value) != range.end();
}

// The size as an int, for comparing with signed counts.
template <typename Range>
int count_of(const Range& range) {
  return static_cast<int>(range.size());
}

}  // namespace topickeeper

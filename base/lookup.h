#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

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

// The first item whose `field` equals `value`, or null.
template <typename Range, typename Value, typename Field>
auto* find_by(const Range& range, const Value& value, Field field) {
  const auto found = std::ranges::find(range, value, field);
  return found == range.end() ? nullptr : &*found;
}

// A vector of what `function`, which may be a member pointer, gives for each item.
template <typename Range, typename Function>
auto transformed(const Range& range, Function function) {
  std::vector<std::decay_t<decltype(std::invoke(function, *range.begin()))>> results;
  results.reserve(range.size());
  for (const auto& item : range) results.push_back(std::invoke(function, item));
  return results;
}

template <typename Map>
auto keys_of(const Map& map) {
  return transformed(map, &Map::value_type::first);
}

// The size as an int, for comparing with signed counts.
template <typename Range>
int count_of(const Range& range) {
  return static_cast<int>(range.size());
}

}  // namespace topickeeper

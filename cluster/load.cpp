#include "cluster/load.h"

#include <algorithm>

namespace topickeeper {

std::optional<int64_t> Disk::limit(double max_use) const {
  if (!capacity) return std::nullopt;
  const auto share = [&](int64_t whole) {
    return static_cast<int64_t>(max_use * static_cast<double>(whole));
  };
  return free ? std::min(share(*capacity), bytes + share(*free)) : share(*capacity);
}

std::optional<double> Disk::use() const {
  if (capacity.value_or(0) <= 0) return std::nullopt;
  return static_cast<double>(bytes) / static_cast<double>(*capacity);
}

void LoadFigures::override_with(const LoadFigures& other) {
  for (const auto& [id, capacity] : other.capacities) capacities[id] = capacity;
  for (const auto& [name, partitions] : other.traffic) {
    TopicTraffic& topic = traffic[name];
    for (const auto& [partition, given] : partitions) {
      PartitionTraffic& known = topic[partition];
      if (given.in) known.in = given.in;
      if (given.out) known.out = given.out;
    }
  }
}

}  // namespace topickeeper

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/pattern.h"
#include "cluster/model.h"

namespace topickeeper {

// The values are as Kafka stores them, without units.
struct ConfigBounds {
  std::optional<std::string> min{};
  std::optional<std::string> max{};
};

// An organisation's limits on new topics and changed values.
struct Policy {
  std::vector<std::string> exempt{};  // globs
  std::optional<Pattern> name_pattern{};
  std::optional<int> max_partitions{};
  std::optional<int> min_replication_factor{};
  ByName<ConfigBounds> config{};
};

// A config value as a number to compare, with "unlimited" above all others.
std::optional<double> config_magnitude(std::string_view key, std::string_view value);

}  // namespace topickeeper

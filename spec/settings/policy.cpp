#include "spec/settings/policy.h"

#include <charconv>
#include <limits>

#include "base/text.h"
#include "spec/reading/key_lists.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"
#include "spec/settings/policy_keys.h"

namespace topickeeper {

std::optional<double> config_magnitude(std::string_view key, std::string_view value) {
  double number = 0;
  const char* end = value.data() + value.size();
  const auto parsed = std::from_chars(value.data(), end, number);
  if (parsed.ec != std::errc() || parsed.ptr != end) return std::nullopt;
  const bool unlimited = key.starts_with("retention.")
                             ? number < 0
                             : key.starts_with("local.retention.") && number == -1;
  return unlimited ? std::numeric_limits<double>::infinity() : number;
}

}  // namespace topickeeper

namespace topickeeper::spec {
namespace {

struct BoundsOfKey {
  std::string_view key;
  ConfigBounds bounds{};
};

std::optional<std::string> read_bound(std::string_view key, const Node& node, Source& source) {
  auto value = read_config_value(key, node, source);
  if (!value || config_magnitude(key, *value)) return value;
  source.error(node, {fmt::format("{} is not a number, so it cannot have a min or a max", key)});
  return std::nullopt;
}

constexpr auto bound_keys = std::to_array<Key<BoundsOfKey>>({
    {"min", ValueType::string, "The least value.",
     [](const Node& value, BoundsOfKey& of, Source& source) {
       of.bounds.min = read_bound(of.key, value, source);
     }},
    {"max", ValueType::string, "The greatest value.",
     [](const Node& value, BoundsOfKey& of, Source& source) {
       of.bounds.max = read_bound(of.key, value, source);
     }},
});

void read_config_bounds(const Node& node, Policy& policy, Source& source) {
  if (!expect(node, Kind::map, "a map of configs", source)) return;
  for (const yaml::Entry& entry : node.entries()) {
    BoundsOfKey of{entry.key.text()};
    if (check_config_key(entry.key, source) &&
        read_keys(entry.value, bound_keys, "a min and a max", of, source)) {
      policy.config.emplace(of.key, of.bounds);
    }
  }
}

constexpr auto policy_keys = std::to_array<Key<Policy>>({
    {"exempt", ValueType::array, "Globs of topics that it does not apply to.",
     [](const Node& value, Policy& policy, Source& source) {
       for (const auto& glob : read_names(value, "a name or a glob", source))
         policy.exempt.push_back(glob.value);
     }},
    {"namePattern", ValueType::string, "A regular expression for the whole of a new name.",
     [](const Node& value, Policy& policy, Source& source) {
       if (const auto text = read_text(value, "a regular expression", source)) {
         policy.name_pattern = source.accept(value, Pattern::compile(*text));
       }
     }},
    {"maxPartitions", ValueType::integer, "The most partitions.",
     [](const Node& value, Policy& policy, Source& source) {
       if (const auto count = read_partitions(value, source)) policy.max_partitions = count->value;
     }},
    {"minReplicationFactor", ValueType::integer, "The fewest replicas.",
     [](const Node& value, Policy& policy, Source& source) {
       if (const auto count = read_replication_factor(value, source))
         policy.min_replication_factor = count->value;
     }},
    {"config", ValueType::object, "A min and a max for each config.", read_config_bounds},
});

}  // namespace

Outline policy_outline() { return outline_of(policy_keys); }
Outline config_bounds_outline() { return outline_of(bound_keys); }

Policy read_policy(const Node& node, Source& source) {
  Policy policy;
  read_keys(node, policy_keys, "a policy", policy, source);
  return policy;
}

}  // namespace topickeeper::spec

#include "spec/settings/policy.h"

#include <charconv>
#include <limits>

#include "spec/limits.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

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

struct KeyBounds {
  std::string_view key;
  ConfigBounds bounds{};
};

std::optional<std::string> read_bound(std::string_view key, const Node& node,
                                      ReadContext& context) {
  auto value = read_config_value(key, node, context);
  if (!value || config_magnitude(key, *value)) return value;
  return context.reject(node,
                        {fmt::format("{} is not a number, so it cannot have a min or a max", key)});
}

constexpr auto bound_keys = std::to_array<KeyDefinition<KeyBounds>>({
    {"min", ValueType::string, "The least value.",
     [](const Node& value, KeyBounds& parsed, ReadContext& context) {
       parsed.bounds.min = read_bound(parsed.key, value, context);
     }},
    {"max", ValueType::string, "The greatest value.",
     [](const Node& value, KeyBounds& parsed, ReadContext& context) {
       parsed.bounds.max = read_bound(parsed.key, value, context);
     }},
    {"oneOf", ValueType::array, "The only values.",
     [](const Node& value, KeyBounds& parsed, ReadContext& context) {
       if (value.kind() == Kind::list && value.items().empty())
         context.error(value, {"oneOf names no value"});
       for (const Node& item : read_list(value, "a list of values", context)) {
         if (auto text = read_config_value(parsed.key, item, context))
           parsed.bounds.one_of.push_back(std::move(*text));
       }
     }},
    {"required", ValueType::boolean, "Each topic must set it.",
     [](const Node& value, KeyBounds& parsed, ReadContext& context) {
       parsed.bounds.required = read_boolean(value, context).value_or(false);
     }},
});

void read_config_bounds(const Node& node, Policy& policy, ReadContext& context) {
  if (!expect(node, Kind::map, "a map of configs", context)) return;
  for (const yaml::Entry& entry : node.entries()) {
    KeyBounds parsed{entry.key.text()};
    if (check_config_key(entry.key, context) &&
        read_keys(entry.value, bound_keys, "a min and a max", parsed, context)) {
      policy.config.emplace(parsed.key, parsed.bounds);
    }
  }
}

constexpr auto policy_keys = std::to_array<KeyDefinition<Policy>>({
    {"exempt", ValueType::array, "Globs of topics that it does not apply to.",
     read_into<&Policy::exempt, read_globs>},
    {"namePattern", ValueType::string, "A regular expression for the whole of a new name.",
     [](const Node& value, Policy& policy, ReadContext& context) {
       if (const auto text = read_text(value, "a regular expression", context))
         policy.name_pattern = context.accept(value, Pattern::compile(*text));
     }},
    {"maxPartitions", ValueType::integer, "The most partitions.",
     [](const Node& value, Policy& policy, ReadContext& context) {
       if (const auto count = read_partitions(value, context)) policy.max_partitions = count->value;
     }},
    {"minReplicationFactor", ValueType::integer, "The fewest replicas.",
     [](const Node& value, Policy& policy, ReadContext& context) {
       if (const auto count = read_replication_factor(value, context))
         policy.min_replication_factor = count->value;
     }},
    {"config", ValueType::object, "The limits on each config.", read_config_bounds},
    {"requiredLabels", ValueType::array, "The labels that a new topic must have.",
     read_into<&Policy::required_labels, read_globs>},
});

}  // namespace

KeyList policy_key_list() { return list_keys(policy_keys); }
KeyList config_bounds_key_list() { return list_keys(bound_keys); }

Policy read_policy(const Node& node, ReadContext& context) {
  Policy policy;
  const Node* exempt = node.find("exempt");
  if (count_values(node) - (exempt ? count_values(*exempt) : 0) > max_policy_values) {
    context.error(
        node, {fmt::format("this policy has more than the limit of {} values", max_policy_values)});
    return policy;
  }
  read_keys(node, policy_keys, "a policy", policy, context);
  return policy;
}

}  // namespace topickeeper::spec

#include "spec/export.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/topic_name.h"
#include "spec/limits.h"
#include "spec/reading/topic_values.h"
#include "spec/yaml/causes.h"
#include "spec/yaml/encoding.h"

namespace topickeeper::spec {
namespace {

// What a manifest would declare for a live override, if it can say the same thing.
std::optional<std::string> declarable_value(const std::string& key, const std::string& live) {
  if (!is_well_formed_config_key(key) || yaml::holds_template(key) || mistaken_config_key(key) ||
      yaml::holds_template(live) || !yaml::is_utf8(live)) {
    return std::nullopt;
  }
  auto value = normalise_config(key, live);
  if (!value || !same_config_value(key, *value, live)) return std::nullopt;
  return std::move(*value);
}

std::string glob_matching(std::string key) {
  std::ranges::replace_if(
      key, [](char c) { return c <= ' ' || c > '~' || c == '{' || c == '*'; }, '?');
  return key;
}

DesiredConfig declare_config(const ConfigMap& live) {
  ConfigMap declared;
  for (const auto& [key, value] : live) {
    if (is_throttle_config(key)) continue;
    if (auto declarable = declarable_value(key, value)) declared[key] = std::move(*declarable);
  }
  // The brokers' defaults may differ from the built-in ones that these checks assume.
  for (const ConfigProblem& problem : check_between_keys(declared)) declared.erase(problem.key);

  DesiredConfig config;
  std::set<std::string> ignored;
  for (const auto& [key, value] : live) {
    if (const std::string* kept = find_in(declared, key)) {
      config.values[key] = {*kept};
    } else if (!is_throttle_config(key)) {
      ignored.insert(glob_matching(key));
    }
  }
  for (const std::string& glob : ignored) {
    config.values.erase(glob);  // a key with a '?' of its own cannot be in both
    config.ignored.push_back(glob);
  }
  return config;
}

TopicSpec declare_topic(const std::string& name, const TopicState& state) {
  TopicSpec topic{.name = name, .config = declare_config(state.config)};
  const Assignment assignment = state.settled_assignment();
  if (!assignment.empty() && count_of(assignment) <= max_partitions)
    topic.partitions = Located<int>{count_of(assignment)};
  if (const int factor = uniform_replication_factor(assignment).value_or(0); factor > 0) {
    topic.replication_factor = Located<int>{factor};
  }
  return topic;
}

std::string why_left_out(const std::string& name, const TopicState& state) {
  if (state.deleting) return "it is being deleted";
  if (const auto valid = check_topic_name(name); !valid) return valid.error().message;
  return state.unreadable;
}

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Quoted unless every YAML reader would take it for the same string.
std::string yaml_string(std::string_view text) {
  constexpr auto keywords = std::to_array<std::string_view>(
      {"null", "true", "false", "yes", "no", "on", "off", "y", "n"});
  const auto harmless = [](char c) {
    return is_ascii_letter(c) || (c >= '0' && c <= '9') || c == '.' || c == '_' || c == '-';
  };
  if (!text.empty() && is_ascii_letter(text.front()) && std::ranges::all_of(text, harmless) &&
      !contains(keywords, lower_case(text))) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    if (static_cast<unsigned char>(c) < ' ' || c == 0x7f) {
      quoted += fmt::format("\\x{:02x}", int{c});
    } else {
      quoted += c;
    }
  }
  return quoted + '"';
}

std::string yaml_config_value(std::string_view key, const std::string& value) {
  if (std::string human = human_config_value(key, value); !human.empty()) return human;
  if (key == "cleanup.policy" && value != "compact" && value != "delete") {
    return value.empty() ? "[]" : "[compact, delete]";
  }
  const auto number = parse_integer(value);
  const bool bare = (number && std::to_string(*number) == value) || value == "true" ||
                    value == "false" || key == "min.cleanable.dirty.ratio";
  return bare ? value : yaml_string(value);
}

std::string yaml_allowance(const Allowance& allowance) {
  if (allowance.rule != Rule::data_loss) return std::string(to_string(allowance.rule));
  const bool had_override = allowance.from != "default";
  return fmt::format("{{rule: data-loss, key: {}, from: {}}}", yaml_string(allowance.key),
                     had_override ? yaml_config_value(allowance.key, allowance.from) : "default");
}

template <typename Range, typename Spell>
std::string yaml_list(const Range& items, Spell spell) {
  std::vector<std::string> spelled(items.size());
  std::ranges::transform(items, spelled.begin(), spell);
  return fmt::format("[{}]", join(spelled, ", "));
}

void append_topic(std::string& out, const TopicSpec& topic) {
  const auto line = [&](std::string_view key, const auto& value) {
    out += fmt::format("    {}: {}\n", key, value);
  };
  const auto nested_line = [&](std::string_view key, std::string_view value) {
    out += fmt::format("      {}: {}\n", yaml_string(key), value);
  };
  out += fmt::format("  - name: {}\n", yaml_string(topic.name));
  if (!topic.description.empty()) line("description", yaml_string(topic.description));
  if (topic.presence != Presence::present)
    line("state", topic.presence == Presence::absent ? "absent" : "unmanaged");
  if (topic.paused) line("paused", true);
  if (topic.partitions) line("partitions", topic.partitions->value);
  if (topic.replication_factor) line("replicationFactor", topic.replication_factor->value);
  if (topic.assignment) {
    line("replicaAssignment", yaml_list(topic.assignment->value, [](const Replicas& replicas) {
           return topickeeper::to_string(replicas);
         }));
  }
  if (topic.brokers) line("brokers", topickeeper::to_string(topic.brokers->value));
  if (!topic.config.values.empty()) out += "    config:\n";
  for (const auto& [key, value] : topic.config.values)
    nested_line(key, yaml_config_value(key, value.value));
  if (topic.config.mode == DesiredConfig::Mode::merge) {
    line("ignoreConfigs", R"(["*"])");
  } else if (!topic.config.ignored.empty()) {
    line("ignoreConfigs", yaml_list(topic.config.ignored, yaml_string));
  }
  if (!topic.allow.empty()) line("allow", yaml_list(topic.allow, yaml_allowance));
  if (!topic.labels.empty()) out += "    labels:\n";
  for (const auto& [label, value] : topic.labels) nested_line(label, yaml_string(value));
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Desired declare_live_topics(const ByName<TopicState>& topics, Diagnostics& warnings) {
  Desired desired;
  for (const auto& [name, state] : topics) {
    if (is_internal_topic(name)) continue;
    if (const std::string why = spec::why_left_out(name, state); !why.empty()) {
      Diagnostic& warning = warnings.emplace_back();
      warning.severity = Severity::warning;
      warning.message = printable(fmt::format("topic '{}' is left out: {}", name, why));
    } else {
      desired.topics.push_back(spec::declare_topic(name, state));
    }
  }
  return desired;
}

std::string to_manifest(const Desired& desired) {
  std::string out = desired.topics.empty() ? "topics: []\n" : "topics:\n";
  for (const TopicSpec& topic : desired.topics) spec::append_topic(out, topic);
  return out;
}

}  // namespace topickeeper

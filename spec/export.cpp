#include "spec/export.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/lookup.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/scram_user.h"
#include "cluster/resources/topic_name.h"
#include "spec/limits.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/topic_values.h"
#include "spec/yaml/syntax_errors.h"

namespace topickeeper::spec {
namespace {

// The value to declare for a live override, or nothing if a manifest cannot express it.
std::optional<std::string> declarable_value(ResourceKind kind, const std::string& key,
                                            const std::string& live) {
  if (!is_well_formed_config_key(key) || yaml::contains_template(key) ||
      (kind == ResourceKind::topic ? mistaken_config_key(key).has_value() : contains(key, ':')) ||
      yaml::contains_template(live) || !is_utf8(live)) {
    return std::nullopt;
  }
  auto value = kind == ResourceKind::topic ? normalise_config(key, live)
                                           : normalise_entity_config(kind, key, live);
  if (!value || !same_config_value(key, *value, live)) return std::nullopt;
  return std::move(*value);
}

std::string glob_matching(std::string key) {
  std::ranges::replace_if(
      key, [](char c) { return c <= ' ' || c > '~' || c == '{' || c == '*'; }, '?');
  return key;
}

DesiredConfig declare_config(ResourceKind kind, const ConfigMap& live) {
  ConfigMap declared;
  for (const auto& [key, value] : live) {
    if (is_throttle_config(key)) continue;
    if (auto declarable = declarable_value(kind, key, value))
      declared[key] = std::move(*declarable);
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
    config.values.erase(glob);  // a key that contains '?' must not also be declared
    config.ignored.push_back(glob);
  }
  return config;
}

TopicSpec declare_topic(const std::string& name, const TopicState& state) {
  TopicSpec topic{.name = name, .config = declare_config(ResourceKind::topic, state.config)};
  const Assignment assignment = state.target_assignment();
  if (!assignment.empty() && count_of(assignment) <= max_partitions)
    topic.partitions = Located<int>{count_of(assignment)};
  if (const int factor = uniform_replication_factor(assignment).value_or(0); factor > 0)
    topic.replication_factor = Located<int>{factor};
  return topic;
}

std::optional<std::string> why_left_out(const std::string& name, const TopicState& state) {
  if (state.deleting) return "it is being deleted";
  if (const auto valid = check_topic_name(name); !valid) return valid.error().message;
  return state.unreadable;
}

// Whether a manifest can name the resource.
Result<void> check_entity_name(const ResourceKey& resource) {
  std::vector<std::string> names;
  if (const auto acl = acl_binding(resource)) {
    if (auto valid = check_acl(*acl); !valid) return valid;
    names = {acl->name, acl->principal, acl->host};
  } else if (const auto quota = quota_entity(resource)) {
    if (auto valid = check_quota(*quota, {}); !valid) return valid;
    names = {quota->user.value_or("-"), quota->client.value_or("-")};
  } else if (resource.kind != ResourceKind::broker ||
             (resource.name != default_entity && parse_integer(resource.name).value_or(-1) < 0)) {
    names = {std::string()};
  }
  const bool writable = std::ranges::all_of(names, [](const std::string& name) {
    return !name.empty() && is_utf8(name) && !yaml::contains_template(name);
  });
  if (!writable) return fail("a manifest cannot spell its name");
  return {};
}

DesiredConfig declare_entity_config(ResourceKind kind, ConfigMap live) {
  std::erase_if(live, [](const auto& config) { return is_sensitive_config(config.first); });
  if (kind != ResourceKind::acl) return declare_config(kind, live);
  DesiredConfig config;
  for (const auto& [key, value] : live) config.values[key] = {value};
  return config;
}

bool is_ascii_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

// Adds quotes unless every YAML parser would read the bare text as the same string.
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

std::string yaml_config_value(ResourceKind kind, std::string_view key, const std::string& value) {
  // On a topic, a broker config key is treated as a vendor's key, which takes no units.
  const bool has_units = kind != ResourceKind::topic || is_known_config(key);
  if (auto human = human_config_value(key, value); has_units && human) return *human;
  if (key == "cleanup.policy" && value != "compact" && value != "delete")
    return value.empty() ? "[]" : "[compact, delete]";
  const auto number = parse_integer(value);
  const bool bare = (number && std::to_string(*number) == value) || value == "true" ||
                    value == "false" || key == "min.cleanable.dirty.ratio";
  return bare ? value : yaml_string(value);
}

std::string yaml_waiver(ResourceKind kind, const RuleWaiver& waiver) {
  if (waiver.rule != Rule::data_loss) return std::string(to_string(waiver.rule));
  const bool had_override = waiver.from != "default";
  return fmt::format("{{rule: data-loss, key: {}, from: {}}}", yaml_string(waiver.key),
                     had_override ? yaml_config_value(kind, waiver.key, waiver.from) : "default");
}

template <typename Range, typename Format>
std::string yaml_list(const Range& items, Format format_item) {
  return fmt::format("[{}]", join(transformed(items, format_item), ", "));
}

std::string yaml_waivers(ResourceKind kind, const std::vector<RuleWaiver>& allow) {
  return yaml_list(allow, [&](const RuleWaiver& one) { return yaml_waiver(kind, one); });
}

std::string config_lines(ResourceKind kind, const DesiredConfig& config) {
  std::string out = config.values.empty() ? "" : "    config:\n";
  for (const auto& [key, value] : config.values)
    out +=
        fmt::format("      {}: {}\n", yaml_string(key), yaml_config_value(kind, key, value.value));
  if (config.mode == DesiredConfig::Mode::merge) {
    out += "    ignoreConfigs: [\"*\"]\n";
  } else if (!config.ignored.empty()) {
    out += fmt::format("    ignoreConfigs: {}\n", yaml_list(config.ignored, yaml_string));
  }
  return out;
}

std::string state_and_allow_lines(const EntitySpec& entity) {
  std::string out;
  if (entity.presence != Presence::present)
    out += fmt::format("    state: {}\n",
                       entity.presence == Presence::absent ? "absent" : "unmanaged");
  if (!entity.allow.empty())
    out += fmt::format("    allow: {}\n", yaml_waivers(entity.resource.kind, entity.allow));
  return out;
}

std::string entity_name_lines(const ResourceKey& resource) {
  const auto quota = quota_entity(resource);
  if (!quota) {
    return fmt::format("  - broker: {}\n", resource.name == default_entity
                                               ? yaml_string(resource.name)
                                               : resource.name);
  }
  std::vector<std::string> names;
  if (quota->user) names.push_back("user: " + yaml_string(*quota->user));
  if (quota->client) names.push_back("clientId: " + yaml_string(*quota->client));
  if (quota->ip) names.push_back("ip: " + yaml_string(*quota->ip));
  return fmt::format("  - {}\n", join(names, "\n    "));
}

std::string scram_user_lines(const ScramUser& user, const EntitySpec& entity) {
  std::string out =
      fmt::format("  - name: {}\n    mechanism: {}\n", yaml_string(user.name), user.mechanism);
  if (entity.password_secret.empty()) return out;
  return out + fmt::format("    passwordSecret: {}\n    passwordVersion: {}\n",
                           yaml_string(entity.password_secret),
                           entity.config.values.find(password_version_key)->second.value);
}

std::string config_entries(ResourceKind kind, const std::vector<EntitySpec>& entities) {
  std::string out;
  for (const EntitySpec& entity : entities) {
    if (entity.resource.kind != kind) continue;
    const auto user = scram_user(entity.resource);
    out += user ? scram_user_lines(*user, entity)
                : entity_name_lines(entity.resource) + config_lines(kind, entity.config);
    out += state_and_allow_lines(entity);
  }
  return out;
}

// Bindings that differ only in their operation share an entry.
std::string acl_entries(const std::vector<EntitySpec>& entities) {
  std::map<std::string, std::vector<std::string>> operations;
  for (const EntitySpec& entity : entities) {
    const auto acl = acl_binding(entity.resource);
    if (!acl) continue;
    std::string entry =
        fmt::format("  - principal: {}\n    {}: {}\n", yaml_string(acl->principal), acl->type,
                    acl->type == "cluster" ? "true" : yaml_string(acl->name));
    if (acl->prefixed) entry += "    pattern: prefixed\n";
    if (!acl->allow) entry += "    permission: deny\n";
    if (acl->host != "*") entry += fmt::format("    host: {}\n", yaml_string(acl->host));
    operations[entry + state_and_allow_lines(entity)].push_back(acl->operation);
  }
  std::string out;
  for (const auto& [entry, names] : operations)
    out += fmt::format("{}    operations: [{}]\n", entry, join(names, ", "));
  return out;
}

void append_topic(std::string& out, const TopicSpec& topic) {
  const auto line = [&](std::string_view key, const auto& value) {
    out += fmt::format("    {}: {}\n", key, value);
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
  out += config_lines(ResourceKind::topic, topic.config);
  if (!topic.allow.empty()) line("allow", yaml_waivers(ResourceKind::topic, topic.allow));
  if (!topic.labels.empty()) out += "    labels:\n";
  for (const auto& [label, value] : topic.labels)
    out += fmt::format("      {}: {}\n", yaml_string(label), yaml_string(value));
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

Desired declare_live_topics(const ByName<TopicState>& topics, std::string_view store_topic,
                            Diagnostics& warnings) {
  Desired desired;
  for (const auto& [name, state] : topics) {
    if (is_internal_topic(name, store_topic)) continue;
    if (const auto why = spec::why_left_out(name, state)) {
      warnings.push_back({Severity::warning,
                          {},
                          printable(fmt::format("topic '{}' is left out: {}", name, *why))});
    } else {
      desired.topics.push_back(spec::declare_topic(name, state));
    }
  }
  return desired;
}

std::vector<EntitySpec> declare_live_entities(
    const std::map<ResourceKey, Result<ConfigMap>>& configs, Diagnostics& warnings) {
  const auto warn = [&](const ResourceKey& resource, const Error& why) {
    const std::string subject =
        resource == all_of_kind(resource.kind)
            ? fmt::format("{} are", find_entity_kind(resource.kind)->list_key)
            : to_string(resource) + " is";
    warnings.push_back(
        {Severity::warning, {}, printable(fmt::format("{} left out: {}", subject, why.message))});
  };
  std::vector<EntitySpec> entities;
  for (const auto& [resource, live] : configs) {
    if (!live) {
      warn(resource, live.error());
      continue;
    }
    DesiredConfig config = spec::declare_entity_config(resource.kind, *live);
    if (config.values.empty() && config.ignored.empty()) continue;
    if (const auto named = spec::check_entity_name(resource); !named) {
      warn(resource, named.error());
    } else {
      entities.push_back({.resource = resource, .config = std::move(config)});
    }
  }
  return entities;
}

std::string to_manifest(const Desired& desired) {
  std::string out;
  if (!desired.topics.empty()) {
    out = "topics:\n";
  } else if (!contains(desired.never_pruned, all_topics_glob)) {
    out = "topics: []\n";
  }
  for (const TopicSpec& topic : desired.topics) spec::append_topic(out, topic);
  for (const auto& [kind, noun, list_key, describe] : entity_kinds()) {
    const std::string entries = kind == ResourceKind::acl
                                    ? spec::acl_entries(desired.entities)
                                    : spec::config_entries(kind, desired.entities);
    if (!entries.empty()) out += fmt::format("{}:\n{}", list_key, entries);
  }
  return out.empty() ? "acls: []\n" : out;
}

}  // namespace topickeeper

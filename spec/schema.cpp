#include "spec/schema.h"

#include <nlohmann/json.hpp>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"
#include "cluster/resources/acl_roles.h"
#include "cluster/resources/scram_user.h"
#include "spec/limits.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/keys.h"
#include "spec/rule.h"

namespace topickeeper::spec {
namespace {

using Schema = nlohmann::json;

Schema schema_of_types(std::initializer_list<const char*> types) {
  return {{"type", std::vector<std::string>(types.begin(), types.end())}};
}

// The loader reads every scalar as text, so `2024` and `null` are valid names.
Schema scalar_schema() { return schema_of_types({"string", "number", "boolean", "null"}); }

Schema schema_matching(const char* type, const char* pattern) {
  Schema schema = schema_of_types({type, "string"});
  schema["pattern"] = pattern;
  return schema;
}

Schema either_schema(Schema first, Schema second) {
  return {{"anyOf", Schema::array({std::move(first), std::move(second)})}};
}

Schema list_schema(Schema item) { return {{"type", "array"}, {"items", std::move(item)}}; }

Schema one_or_list_schema(const Schema& item) { return either_schema(list_schema(item), item); }

Schema map_schema(Schema value) {
  return {{"type", "object"}, {"additionalProperties", std::move(value)}};
}

Schema schema_reference(const std::string& name) { return {{"$ref", "#/definitions/" + name}}; }

Schema schema_for(ValueType type) {
  switch (type) {
    case ValueType::boolean:
      return schema_matching("boolean", "^ *([Tt][Rr][Uu][Ee]|[Ff][Aa][Ll][Ss][Ee]) *$");
    case ValueType::integer:
      return schema_matching("integer", "^ *[-+]?[0-9][-+0-9_.eE]* *$");
    case ValueType::array:
      return one_or_list_schema(scalar_schema());
    case ValueType::object:
      return {{"type", "object"}};
    case ValueType::string:
      break;
  }
  return scalar_schema();
}

// `refined` has the schemas of the keys that need more than their ValueType.
Schema keys_schema(const KeyList& key_list, const ByName<Schema>& refined = {}) {
  Schema schema = map_schema(false);
  schema["patternProperties"]["^x-"] = true;
  for (const KeyInfo& key : key_list) {
    Schema value = value_in(refined, key.name).value_or(schema_for(key.type));
    // Draft 7 ignores the siblings of a $ref.
    if (value.contains("$ref")) value = {{"allOf", Schema::array({value})}};
    value["description"] = key.description;
    schema["properties"][std::string(key.name)] = std::move(value);
  }
  return schema;
}

Schema count_schema(int min, int max) {
  Schema schema = schema_for(ValueType::integer);
  schema["minimum"] = min;
  schema["maximum"] = max;
  return schema;
}

Schema config_value_schema(const catalogue::Definition& entry) {
  using catalogue::Type;
  const Schema choices = split(entry.choices, ' ');
  switch (entry.type) {
    case Type::boolean:
      return schema_for(ValueType::boolean);
    case Type::choice:
      return {{"enum", choices}};
    case Type::choices:
      return either_schema(list_schema({{"enum", choices}}),
                           {{"type", "string"}, {"examples", choices}});
    case Type::number:
    case Type::duration:
    case Type::size:
    case Type::ratio:
    case Type::rate:
      return schema_matching("number", "^ *([-+.0-9]|[Ii][Nn][Ff])");
    default:
      return schema_for(ValueType::array);
  }
}

Schema config_schema() {
  Schema schema = map_schema(schema_for(ValueType::array));  // vendors add keys
  for (const catalogue::Definition& entry : catalogue::definitions()) {
    Schema value = either_schema(config_value_schema(entry), {{"type", "null"}});
    if (entry.builtin) value["description"] = fmt::format("Kafka's default: {}", *entry.builtin);
    schema["properties"][std::string(entry.key)] =
        is_throttle_config(entry.key) ? Schema(false) : value;
  }
  return schema;
}

Schema rule_schema() { return {{"enum", waivable_rule_names()}}; }

ByName<Schema> count_schemas() {
  return {{"version", count_schema(1, 1)},
          {"partitions", count_schema(1, max_partitions)},
          {"replicationFactor", count_schema(1, max_replication_factor)}};
}

Schema allow_schema() {
  Schema waiver = keys_schema(waiver_key_list(),
                              {{"rule", rule_schema()}, {"from", schema_for(ValueType::array)}});
  waiver["required"] = Schema::array({"rule"});
  return either_schema(list_schema(either_schema(rule_schema(), waiver)), rule_schema());
}

Schema state_schema() { return {{"enum", Schema::array({"present", "absent", "unmanaged"})}}; }

// The loader takes these in any letter case, and with '_' or '-' between the letters.
Schema choice_schema(std::span<const std::string_view> choices) {
  std::vector<std::string> patterns;
  for (const std::string_view word : choices) {
    std::string& pattern = patterns.emplace_back("[-_]*");
    for (const char c : lower_case(word))
      pattern += fmt::format("[{}{}][-_]*", c, static_cast<char>(c - 'a' + 'A'));
  }
  return {{"type", "string"},
          {"pattern", fmt::format("^({})$", join(patterns, "|"))},
          {"examples", std::vector<std::string>(choices.begin(), choices.end())}};
}

Schema any_required_schema(std::span<const std::string_view> keys) {
  Schema choices = Schema::array();
  for (const std::string_view key : keys)
    choices.push_back(Schema::object({{"required", Schema::array({std::string(key)})}}));
  return choices;
}

Schema entity_list_schema(ResourceKind kind) {
  Schema config =
      map_schema(kind == ResourceKind::quota ? Schema(false) : schema_for(ValueType::array));
  for (const catalogue::Definition& entry : catalogue::entity_definitions(kind))
    config["properties"][std::string(entry.key)] = config_value_schema(entry);
  ByName<Schema> refined;
  refined["config"] = std::move(config);
  refined["state"] = state_schema();
  refined["allow"] = allow_schema();
  refined["broker"] = schema_matching("integer", "^( *[+]?[0-9][-+0-9_.eE]* *|<default>)$");
  refined["principal"] = one_or_list_schema({{"type", "string"}, {"pattern", "^[^:]+:."}});
  refined["role"] = choice_schema(acl_roles);
  refined["mechanism"] = {{"enum", scram_mechanisms}};
  if (kind == ResourceKind::acl) refined["user"] = schema_for(ValueType::array);
  refined["operations"] = one_or_list_schema(choice_schema(entity_format::acl_operations));
  refined["pattern"] = choice_schema(acl_pattern_choices);
  refined["permission"] = choice_schema(acl_permission_choices);
  refined["clusters"] =
      map_schema(keys_schema(entity_key_list(kind, KeyLevel::per_cluster), refined));
  Schema entry = keys_schema(entity_key_list(kind), refined);
  if (kind == ResourceKind::acl) {
    entry["required"] = Schema::array({"principal"});
    entry["oneOf"] = any_required_schema(std::to_array<std::string_view>({"role", "operations"}));
    entry["dependencies"]["operations"]["oneOf"] = any_required_schema(entity_format::acl_types);
  } else if (kind == ResourceKind::quota) {
    entry["anyOf"] =
        any_required_schema(std::to_array<std::string_view>({"user", "clientId", "ip"}));
  } else if (kind == ResourceKind::scram_user) {
    entry["required"] = Schema::array({"name", "mechanism"});
  } else {
    entry["required"] = Schema::array({"broker"});
  }
  return list_schema(std::move(entry));
}

Schema entry_schema(KeyList (*key_list)(KeyLevel)) {
  const Schema brokers = list_schema(schema_for(ValueType::integer));
  ByName<Schema> refined = count_schemas();
  refined["name"] = scalar_schema();
  refined["name"]["pattern"] = "^[A-Za-z0-9._-]{1,249}$";
  refined["state"] = state_schema();
  refined["replicaAssignment"] =
      either_schema(list_schema(brokers), schema_of_types({"string", "integer"}));
  refined["brokers"] = brokers;
  refined["config"] = schema_reference("config");
  refined["labels"] = map_schema(scalar_schema());
  refined["allow"] = allow_schema();
  Schema cluster_values = keys_schema(key_list(KeyLevel::per_cluster), refined);
  refined["clusters"] = map_schema(std::move(cluster_values));
  return keys_schema(key_list(KeyLevel::common), refined);
}

std::string schema_document(Schema schema, const char* title) {
  schema["$schema"] = "http://json-schema.org/draft-07/schema#";
  schema["title"] = title;
  return schema.dump(2) + "\n";
}

}  // namespace
}  // namespace topickeeper::spec

namespace topickeeper {

std::string manifest_schema() {
  spec::Schema topic = spec::entry_schema(spec::topic_key_list);
  topic["required"] = spec::Schema::array({"name"});
  auto refined = spec::count_schemas();
  refined["defaults"] = spec::entry_schema(spec::defaults_key_list);
  refined["topics"] = spec::list_schema(std::move(topic));
  for (const EntityKind& entity : entity_kinds())
    refined[std::string(entity.list_key)] = spec::entity_list_schema(entity.kind);
  spec::Schema schema = spec::keys_schema(spec::document_key_list(), refined);
  schema["definitions"]["config"] = spec::config_schema();
  return spec::schema_document(std::move(schema), "topickeeper manifest");
}

std::string settings_schema() {
  auto refined = spec::count_schemas();
  refined["defaults"] =
      spec::keys_schema(spec::creation_defaults_key_list(), spec::count_schemas());
  refined["rebalance"] = spec::keys_schema(spec::rebalance_key_list());
  refined["allow"] = spec::one_or_list_schema(spec::rule_schema());
  const spec::Schema bounds = spec::map_schema(spec::keys_schema(spec::config_bounds_key_list()));
  refined["policy"] = spec::keys_schema(spec::policy_key_list(), {{"config", bounds}});
  refined["profiles"] = spec::map_schema(spec::entry_schema(spec::profile_key_list));
  refined["owners"] = spec::map_schema(spec::keys_schema(
      spec::owner_key_list(), {{"budget", spec::keys_schema(spec::budget_key_list())},
                               {"mayAllow", refined["allow"]},
                               {"policy", refined["policy"]}}));
  spec::Schema cluster =
      spec::keys_schema(spec::settings_key_list(spec::KeyLevel::per_cluster), refined);
  refined["clusters"] = spec::map_schema(std::move(cluster));
  spec::Schema schema = spec::keys_schema(spec::settings_key_list(spec::KeyLevel::common), refined);
  schema["definitions"]["config"] = spec::config_schema();
  return spec::schema_document(std::move(schema), "topickeeper.yaml");
}

}  // namespace topickeeper

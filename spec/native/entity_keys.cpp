#include "spec/native/entity_keys.h"

#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/entity_catalogue.h"
#include "spec/native/topic_keys.h"
#include "spec/native/waiver.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/key_lists.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

constexpr Places in_quota = 1;
constexpr Places in_broker = 2;
constexpr Places in_acl = 4;

Places place_of_entity(ResourceKind kind) {
  if (kind == ResourceKind::acl) return in_acl;
  return kind == ResourceKind::quota ? in_quota : in_broker;
}

struct EntityEntry {
  ResourceKind kind;
  EntitySpec spec{};
  std::vector<Located<std::string>> only_on{};
  QuotaEntity quota{};
  std::optional<std::string> broker{};
  AclRule acl{};
};

void read_broker_key(const Node& value, EntityEntry& entry, Source& source) {
  const auto text = read_text(value, "a broker id", source);
  if (!text) return;
  const int64_t id = parse_whole_number(*text).value_or(-1);
  if (*text == default_entity) {
    entry.broker = std::string(default_entity);
  } else if (id >= 0 && id <= std::numeric_limits<BrokerId>::max()) {
    entry.broker = std::to_string(id);
  } else {
    source.error(value, {fmt::format("'{}' is not a broker id", *text),
                         "for every broker, write \"<default>\""});
  }
}

void read_acl_resource(std::string_view type, const Node& value, EntityEntry& entry,
                       Source& source) {
  if (entry.acl.type) {
    return source.error(value,
                        {fmt::format("this ACL has both '{}' and '{}'", *entry.acl.type, type),
                         "write one ACL for each resource"});
  }
  entry.acl.type = type;
  entry.acl.name = read_entity_name(value, "a resource's name", source);
  if (type == "cluster" && lower_case(value.text()) == "true")
    entry.acl.name = std::string(cluster_resource_name);
}

void read_user_key(const Node& value, EntityEntry& entry, Source& source) {
  if (entry.kind == ResourceKind::acl) return read_acl_resource("user", value, entry, source);
  entry.quota.user = read_entity_name(value, "a user's name", source);
}

void read_entity_config_key(const Node& value, EntityEntry& entry, Source& source) {
  // Not `expect`, which quotes what it finds: that may be "ssl.key.password=...".
  if (value.kind() != Kind::map)
    return source.error(value, {"expected a map of configs", "write each as 'key: value'"});
  for (const yaml::Entry& config : value.entries()) {
    const auto key = read_name(config.key, "a config key", source);
    if (!key) continue;
    if (!is_well_formed_config_key(*key) || contains(*key, ':'))
      return source.error(config.key, {"this is not a config key", "write each as 'key: value'"});
    if (auto text = read_entity_value(entry.kind, *key, config.value, source))
      entry.spec.config.values[std::string(*key)] = {std::move(*text), source.at(config.value)};
    // Between braces, the rest of a secret that holds a comma reads as further keys.
    if (is_sensitive_config(*key)) return;
  }
}

void read_entity_allow_key(const Node& value, EntityEntry& entry, Source& source) {
  for (const Node& item : read_list(value, "a list of rules", source)) {
    if (auto waiver = read_waiver(item, source, entry.kind))
      entry.spec.allow.push_back(std::move(*waiver));
  }
}

constexpr auto entity_keys = std::to_array<Key<EntityEntry>>({
    {"user", ValueType::string,
     "In a quota, the user or <default>. In an ACL, the user whose tokens it is about.",
     read_user_key, in_quota | in_acl},
    {"clientId", ValueType::string, "The client id, or <default>.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.quota.client = read_entity_name(value, "a client id", source);
     },
     in_quota},
    {"broker", ValueType::string, "The broker's id, or <default> for all of them.", read_broker_key,
     in_broker},
    {"config", ValueType::object, "Its values. Those not listed are removed.",
     read_entity_config_key, in_quota | in_broker},
    {"ignoreConfigs", ValueType::array, "Globs of undeclared keys to leave as they are.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       for (const auto& glob : read_names(value, "a config key", source))
         entry.spec.config.ignored.push_back(glob.value);
     },
     in_quota | in_broker},
    {"principal", ValueType::string, "Whom it is about, such as User:alice.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.acl.principal = read_entity_name(value, "a principal", source);
     },
     in_acl},
    {"topic", ValueType::string, "The topic's name, or * for all.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       read_acl_resource("topic", value, entry, source);
     },
     in_acl},
    {"group", ValueType::string, "The group's name, or * for all.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       read_acl_resource("group", value, entry, source);
     },
     in_acl},
    {"transactionalId", ValueType::string, "The transactional id, or * for all.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       read_acl_resource("transactionalId", value, entry, source);
     },
     in_acl},
    {"delegationToken", ValueType::string, "The token's id, or * for all.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       read_acl_resource("delegationToken", value, entry, source);
     },
     in_acl},
    {"cluster", ValueType::string, "true, for the cluster itself.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       read_acl_resource("cluster", value, entry, source);
     },
     in_acl},
    {"operations", ValueType::array, "What it allows or denies, such as read and describe.",
     [](const Node& value, EntityEntry& entry, Source&) { entry.acl.operations = &value; }, in_acl},
    {"pattern", ValueType::string, "literal (the default) or prefixed.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.acl.prefixed = read_word(value, "pattern", acl_pattern_words, source) == "prefixed";
     },
     in_acl},
    {"permission", ValueType::string, "allow (the default) or deny.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.acl.allow = read_word(value, "permission", acl_permission_words, source) != "deny";
     },
     in_acl},
    {"host", ValueType::string, "The client's address, or * (the default) for any.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.acl.host = read_entity_name(value, "a host", source);
     },
     in_acl},
    {"state", ValueType::string, "present, absent (remove it) or unmanaged (leave it be).",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.spec.presence = read_presence(value, source).value_or(Presence::present);
     }},
    {"allow", ValueType::array, "Safety rules lifted for this entry.", read_entity_allow_key},
    {"onlyOn", ValueType::array, "The only clusters on which it is declared.",
     [](const Node& value, EntityEntry& entry, Source& source) {
       entry.only_on = read_only_on(value, source);
     }},
});

void check_entity_is_named(ResourceKind kind, const Node& node, Source& source) {
  const auto has = [&](std::string_view key) { return node.find(key) != nullptr; };
  if (kind == ResourceKind::quota && !has("user") && !has("clientId"))
    source.error(node, {"this quota has no 'user' or 'clientId'"});
  if (kind == ResourceKind::broker && !has("broker"))
    source.error(node, {"this entry has no 'broker'", "give an id, or \"<default>\" for all"});
  if (kind != ResourceKind::acl) return;
  if (!has("principal")) source.error(node, {"this ACL has no 'principal'"});
  if (std::ranges::none_of(acl_resource_words, has)) {
    source.error(node, {"this ACL names no resource",
                        "add topic, group, transactionalId or 'cluster: true'"});
  }
}

}  // namespace

void read_entity_entry(ResourceKind kind, const Node& node,
                       std::span<const Located<std::string>> only_on, Source& source,
                       Declarations& declarations) {
  EntityEntry entry{.kind = kind, .only_on = {only_on.begin(), only_on.end()}};
  const std::string what = kind == ResourceKind::acl     ? "an ACL"
                           : kind == ResourceKind::quota ? "a quota"
                                                         : "a broker's entry";
  if (!read_keys(node, entity_keys, what, entry, source, place_of_entity(kind))) return;
  check_entity_is_named(kind, node, source);
  check_ignored_configs(entry.spec.config, source.collector);

  EntityDeclaration declared{std::move(entry.spec)};
  declared.entity.where = source.at(node);
  for (const auto& name : entry.only_on) {
    declared.only_on.push_back(name.value);
    declarations.clusters.emplace(name.value, name.where);
  }
  if (kind == ResourceKind::acl)
    return declare_acls(node, entry.acl, declared, source, declarations);
  if (!entry.broker && !entry.quota.user && !entry.quota.client) return;
  declared.entity.resource = entry.broker ? ResourceKey{kind, *entry.broker} : key_of(entry.quota);
  declarations.entities.push_back(std::move(declared));
}

Outline entity_outline(ResourceKind kind) { return outline_of(entity_keys, place_of_entity(kind)); }

}  // namespace topickeeper::spec

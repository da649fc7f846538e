
#include <limits>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/entity_catalogue.h"
#include "spec/native/entries.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

constexpr MapKinds in_quota = 1;
constexpr MapKinds in_broker = 2;
constexpr MapKinds in_acl = 4;

MapKinds map_kind_of(ResourceKind kind) {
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

void read_broker_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  const auto text = read_text(value, "a broker id", context);
  if (!text) return;
  const int64_t id = parse_whole_number(*text).value_or(-1);
  if (*text == default_entity) {
    entry.broker = std::string(default_entity);
  } else if (id >= 0 && id <= std::numeric_limits<BrokerId>::max()) {
    entry.broker = std::to_string(id);
  } else {
    context.error(value, {fmt::format("'{}' is not a broker id", *text),
                          "for every broker, write \"<default>\""});
  }
}

void read_acl_resource(std::string_view type, const Node& value, EntityEntry& entry,
                       ReadContext& context) {
  if (entry.acl.type) {
    return context.error(value,
                         {fmt::format("this ACL has both '{}' and '{}'", *entry.acl.type, type),
                          "write one ACL for each resource"});
  }
  entry.acl.type = type;
  entry.acl.name = read_entity_name(value, "a resource's name", context);
  if (type == "cluster" && lower_case(value.text()) == "true")
    entry.acl.name = std::string(cluster_resource_name);
}

void read_user_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  if (entry.kind == ResourceKind::acl) return read_acl_resource("user", value, entry, context);
  entry.quota.user = read_entity_name(value, "a user's name", context);
}

void read_entity_config_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  // `expect` would quote the value, which may be "ssl.key.password=...".
  if (value.kind() != Kind::map)
    return context.error(value, {"expected a map of configs", "write each as 'key: value'"});
  for (const yaml::Entry& config : value.entries()) {
    const auto key = read_name(config.key, "a config key", context);
    if (!key) continue;
    if (!is_well_formed_config_key(*key) || contains(*key, ':'))
      return context.error(config.key, {"this is not a config key", "write each as 'key: value'"});
    if (auto text = read_entity_value(entry.kind, *key, config.value, context))
      entry.spec.config.values[std::string(*key)] = {std::move(*text), context.at(config.value)};
    // Inside braces, the part of a secret after a comma is parsed as more keys, so stop here.
    if (is_sensitive_config(*key)) return;
  }
}

constexpr auto entity_keys = std::to_array<KeyDefinition<EntityEntry>>({
    {"user", ValueType::string,
     "In a quota, the user or <default>. In an ACL, the user whose tokens it is about.",
     read_user_key, in_quota | in_acl},
    {"clientId", ValueType::string, "The client id, or <default>.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.quota.client = read_entity_name(value, "a client id", context);
     },
     in_quota},
    {"broker", ValueType::string, "The broker's id, or <default> for all of them.", read_broker_key,
     in_broker},
    {"config", ValueType::object, "Its values. Those not listed are removed.",
     read_entity_config_key, in_quota | in_broker},
    {"ignoreConfigs", ValueType::array, "Globs of undeclared keys to leave as they are.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       for (const auto& glob : read_names(value, "a config key", context))
         entry.spec.config.ignored.push_back(glob.value);
     },
     in_quota | in_broker},
    {"principal", ValueType::string, "Whom it is about, such as User:alice.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.principal = read_entity_name(value, "a principal", context);
     },
     in_acl},
    {"topic", ValueType::string, "The topic's name, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resource("topic", value, entry, context);
     },
     in_acl},
    {"group", ValueType::string, "The group's name, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resource("group", value, entry, context);
     },
     in_acl},
    {"transactionalId", ValueType::string, "The transactional id, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resource("transactionalId", value, entry, context);
     },
     in_acl},
    {"delegationToken", ValueType::string, "The token's id, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resource("delegationToken", value, entry, context);
     },
     in_acl},
    {"cluster", ValueType::string, "true, for the cluster itself.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resource("cluster", value, entry, context);
     },
     in_acl},
    {"operations", ValueType::array, "What it allows or denies, such as read and describe.",
     [](const Node& value, EntityEntry& entry, ReadContext&) { entry.acl.operations = &value; },
     in_acl},
    {"pattern", ValueType::string, "literal (the default) or prefixed.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.prefixed =
           read_choice(value, "pattern", acl_pattern_choices, context) == "prefixed";
     },
     in_acl},
    {"permission", ValueType::string, "allow (the default) or deny.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.allow =
           read_choice(value, "permission", acl_permission_choices, context) != "deny";
     },
     in_acl},
    {"host", ValueType::string, "The client's address, or * (the default) for any.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.host = read_entity_name(value, "a host", context);
     },
     in_acl},
    {"state", ValueType::string, "present, absent (remove it) or unmanaged (leave it be).",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.spec.presence = read_presence(value, context).value_or(Presence::present);
     }},
    {"allow", ValueType::array, "Safety rules lifted for this entry.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.spec.allow = read_waivers(entry.kind, value, context);
     }},
    {"onlyOn", ValueType::array, "The only clusters on which it is declared.",
     read_into<&EntityEntry::only_on, read_only_on>},
});

void check_entity_is_named(ResourceKind kind, const Node& node, ReadContext& context) {
  const auto has = [&](std::string_view key) { return node.find(key) != nullptr; };
  if (kind == ResourceKind::quota && !has("user") && !has("clientId"))
    context.error(node, {"this quota has no 'user' or 'clientId'"});
  if (kind == ResourceKind::broker && !has("broker"))
    context.error(node, {"this entry has no 'broker'", "give an id, or \"<default>\" for all"});
  if (kind != ResourceKind::acl) return;
  if (!has("principal")) context.error(node, {"this ACL has no 'principal'"});
  if (std::ranges::none_of(entity_format::acl_types, has)) {
    context.error(node, {"this ACL names no resource",
                         "add topic, group, transactionalId or 'cluster: true'"});
  }
}

}  // namespace

void read_entity_entry(ResourceKind kind, const Node& node,
                       std::span<const Located<std::string>> only_on, ReadContext& context,
                       Declarations& declarations) {
  EntityEntry entry{.kind = kind, .only_on = {only_on.begin(), only_on.end()}};
  const std::string what = kind == ResourceKind::acl     ? "an ACL"
                           : kind == ResourceKind::quota ? "a quota"
                                                         : "a broker's entry";
  if (!read_keys(node, entity_keys, what, entry, context, map_kind_of(kind))) return;
  check_entity_is_named(kind, node, context);
  check_ignored_configs(entry.spec.config, context.collector);

  EntityDeclaration declared{std::move(entry.spec)};
  declared.entity.where = context.at(node);
  for (const auto& name : entry.only_on) {
    declared.only_on.push_back(name.value);
    declarations.clusters.emplace(name.value, name.where);
  }
  if (kind == ResourceKind::acl)
    return declare_acls(node, entry.acl, declared, context, declarations);
  if (!entry.broker && !entry.quota.user && !entry.quota.client) return;
  declared.entity.resource = entry.broker ? ResourceKey{kind, *entry.broker} : key_of(entry.quota);
  declarations.entities.push_back(std::move(declared));
}

KeyList entity_key_list(ResourceKind kind) { return list_keys(entity_keys, map_kind_of(kind)); }

}  // namespace topickeeper::spec

#include <limits>
#include <memory>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/scram_user.h"
#include "spec/native/acl_entry.h"
#include "spec/native/entries.h"
#include "spec/reading/entity_values.h"
#include "spec/reading/keys.h"
#include "spec/reading/topic_values.h"

namespace topickeeper::spec {
namespace {

constexpr MapKinds map_kind_of(ResourceKind kind) { return 1U << static_cast<unsigned>(kind); }

// An entry under `clusters` has this bit as well as that of its kind.
constexpr MapKinds in_entity_cluster = 1U << 16;
constexpr MapKinds in_quota = map_kind_of(ResourceKind::quota) | in_entity_cluster;
constexpr MapKinds in_broker = map_kind_of(ResourceKind::broker) | in_entity_cluster;
constexpr MapKinds in_acl = map_kind_of(ResourceKind::acl) | in_entity_cluster;
constexpr MapKinds in_scram_user = map_kind_of(ResourceKind::scram_user) | in_entity_cluster;
constexpr MapKinds outside_clusters = ~in_entity_cluster;

struct EntityEntry {
  ResourceKind kind;
  EntitySpec spec{};
  std::vector<Located<std::string>> only_on{};
  QuotaEntity quota{};
  std::optional<std::string> broker{};
  AclEntry acl{};
  ScramUser user{};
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

// One name, or a list of them.
std::vector<std::string> read_entity_names(const Node& value, std::string_view expected,
                                           ReadContext& context) {
  const bool is_list = value.kind() == Kind::list;
  if (is_list && value.items().empty())
    context.error(value, {fmt::format("expected {}, found an empty list", expected)});
  std::vector<std::string> names;
  for (const Node& item : is_list ? value.items() : std::span(&value, 1)) {
    if (auto name = read_entity_name(item, expected, context)) names.push_back(std::move(*name));
  }
  return names;
}

void read_acl_resources(std::string_view key, const Node& value, EntityEntry& entry,
                        ReadContext& context) {
  std::vector<std::string> names = read_entity_names(value, "a resource's name", context);
  if (key == "cluster" && lower_case(value.text()) == "true")
    names = {std::string(cluster_resource_name)};
  std::erase_if(entry.acl.resources, [&](const auto& inherited) { return inherited.key == key; });
  entry.acl.resources.push_back({key, &value, std::move(names)});
}

void read_user_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  if (entry.kind == ResourceKind::acl) return read_acl_resources("user", value, entry, context);
  entry.quota.user = read_entity_name(value, "a user's name", context);
}

void read_entity_config_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  // `expect` would quote the value, which may be "ssl.key.password=...".
  if (value.kind() != Kind::map)
    return context.error(value, {"expected a map of configs", "write each as 'key: value'"});
  auto& values = entry.spec.config.values;
  for (const yaml::Entry& config : value.entries()) {
    const auto key = read_name(config.key, "a config key", context);
    if (!key) continue;
    if (!is_well_formed_config_key(*key) || contains(*key, ':'))
      return context.error(config.key, {"this is not a config key", "write each as 'key: value'"});
    // Under `clusters`, a null drops an inherited value.
    if (config.value.kind() == Kind::null && values.erase(std::string(*key)) > 0) continue;
    if (auto text = read_entity_value(entry.kind, *key, config.value, context))
      values[std::string(*key)] = {std::move(*text), context.at(config.value)};
    // Inside braces, the part of a secret after a comma is parsed as more keys, so stop here.
    if (is_sensitive_config(*key)) return;
  }
}

// Someone may write the password itself here, so no error quotes the value.
void read_password_secret_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  if (!is_secret_name(value.text())) {
    return context.error(value, {"passwordSecret must be the name of a file in --secrets-dir",
                                 "use only letters, digits, '.', '_' and '-', and no path"});
  }
  entry.spec.password_secret = value.text();
}

void read_password_version_key(const Node& value, EntityEntry& entry, ReadContext& context) {
  if (const auto version =
          read_number(value, password_version_key, 0, std::numeric_limits<int>::max(), context))
    entry.spec.config.values[std::string(password_version_key)] = {std::to_string(*version),
                                                                   context.at(value)};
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
    {"ip", ValueType::string, "The client's IP address, or <default>.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.quota.ip = read_entity_name(value, "an IP address", context);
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
    {"principal", ValueType::array, "Whom it is about, such as User:alice.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.principals = read_entity_names(value, "a principal", context);
     },
     in_acl},
    {"role", ValueType::string, "producer, consumer or streams, instead of operations.",
     [](const Node& value, EntityEntry& entry, ReadContext&) { entry.acl.role = &value; }, in_acl},
    {"topic", ValueType::array, "The topic's name, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("topic", value, entry, context);
     },
     in_acl},
    {"group", ValueType::array, "The group's name, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("group", value, entry, context);
     },
     in_acl},
    {"transactionalId", ValueType::array, "The transactional id, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("transactionalId", value, entry, context);
     },
     in_acl},
    {"applicationId", ValueType::array, "For the role streams, the application.id.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("applicationId", value, entry, context);
     },
     in_acl},
    {"delegationToken", ValueType::array, "The token's id, or * for all.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("delegationToken", value, entry, context);
     },
     in_acl},
    {"cluster", ValueType::string, "true, for the cluster itself.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       read_acl_resources("cluster", value, entry, context);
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
    {"host", ValueType::array, "The client's address, or * (the default) for any.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.acl.hosts = read_entity_names(value, "a host", context);
     },
     in_acl},
    {"name", ValueType::string, "The user's name, without User: in front.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.user.name = read_entity_name(value, "a user's name", context).value_or("");
       if (entry.user.name == default_entity || entry.user.name.starts_with("User:"))
         context.error(value, {fmt::format("'{}' is not a user name", entry.user.name),
                               "write the name that the client logs in with"});
     },
     in_scram_user},
    {"mechanism", ValueType::string, "SCRAM-SHA-256 or SCRAM-SHA-512.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.user.mechanism =
           read_choice(value, "mechanism", scram_mechanisms, context).value_or("");
     },
     in_scram_user},
    {"passwordSecret", ValueType::string,
     "The name of the file in --secrets-dir that has the password.", read_password_secret_key,
     in_scram_user},
    {"passwordVersion", ValueType::integer,
     "Change it to write the password again. The default is 1.", read_password_version_key,
     in_scram_user},
    {"state", ValueType::string, "present, absent (remove it) or unmanaged (leave it be).",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       entry.spec.presence = read_presence(value, context).value_or(Presence::present);
     }},
    {"allow", ValueType::array, "Safety rules lifted for this entry.",
     [](const Node& value, EntityEntry& entry, ReadContext& context) {
       std::ranges::move(read_waivers(entry.kind, value, context),
                         std::back_inserter(entry.spec.allow));
     }},
    {"description", ValueType::string, "Free text for people.",
     [](const Node& value, EntityEntry&, ReadContext& context) {
       read_description(value, context);
     },
     outside_clusters},
    {"onlyOn", ValueType::array, "The only clusters on which it is declared.",
     read_into<&EntityEntry::only_on, read_only_on>, outside_clusters},
    {"clusters", ValueType::object, "Differences for each named cluster.",
     [](const Node& value, EntityEntry&, ReadContext& context) {
       expect(value, Kind::map, "a map of clusters", context);
     },
     outside_clusters},
});

void declare_quota(const Node& node, const EntityEntry& entry, EntityDeclaration&& declared,
                   ReadContext& context, Declarations& declarations) {
  if (!node.find("user") && !node.find("clientId") && !node.find("ip"))
    context.error(node, {"this quota has no 'user' or 'clientId' or 'ip'"});
  if (!entry.quota.user && !entry.quota.client && !entry.quota.ip) return;
  if (const auto valid = check_quota(entry.quota, entry.spec.config); !valid)
    return context.error(node, valid.error());
  declared.entity.resource = key_of(entry.quota);
  declarations.add_entity(std::move(declared));
}

void declare_broker(const Node& node, const EntityEntry& entry, EntityDeclaration&& declared,
                    ReadContext& context, Declarations& declarations) {
  if (!node.find("broker"))
    context.error(node, {"this entry has no 'broker'", "give an id, or \"<default>\" for all"});
  if (!entry.broker) return;
  declared.entity.resource = {ResourceKind::broker, *entry.broker};
  declarations.add_entity(std::move(declared));
}

void declare_acl(const Node& node, const EntityEntry& entry, EntityDeclaration&& declared,
                 ReadContext& context, Declarations& declarations) {
  if (!node.find("principal")) context.error(node, {"this ACL has no 'principal'"});
  declare_acl_entry(node, entry.acl, declared, context, declarations);
}

void declare_scram_user(const Node& node, const EntityEntry& entry, EntityDeclaration&& declared,
                        ReadContext& context, Declarations& declarations) {
  require_keys(node, {"name", "mechanism"}, context);
  if (entry.spec.presence == Presence::present && entry.spec.password_secret.empty())
    require_keys(node, {"passwordSecret"}, context);
  if (entry.user.name.empty() || entry.user.mechanism.empty()) return;
  declared.entity.config.values.emplace(password_version_key,
                                        Located<std::string>{"1", context.at(node)});
  declared.entity.resource = key_of(entry.user);
  declarations.add_entity(std::move(declared));
}

struct EntryType {
  ResourceKind kind;
  std::string_view what;
  void (*declare)(const Node& node, const EntityEntry& entry, EntityDeclaration&& declared,
                  ReadContext& context, Declarations& declarations);
};

constexpr auto entry_types = std::to_array<EntryType>({
    {ResourceKind::quota, "a quota", declare_quota},
    {ResourceKind::broker, "a broker's entry", declare_broker},
    {ResourceKind::acl, "an ACL", declare_acl},
    {ResourceKind::scram_user, "a SCRAM user", declare_scram_user},
});

}  // namespace

void read_entity_entry(ResourceKind kind, const Node& node,
                       std::span<const Located<std::string>> only_on,
                       const std::optional<std::string>& cluster, ReadContext& context,
                       Declarations& declarations) {
  const EntryType& type = *find_by(entry_types, kind, &EntryType::kind);
  for (const auto& name : only_on)
    context.spend(Counted::inherited_values, count_as_values(name.value), node);
  EntityEntry common{.kind = kind,
                     .spec = {.where = context.at(node)},
                     .only_on = {only_on.begin(), only_on.end()}};
  if (!read_keys(node, entity_keys, type.what, common, context, map_kind_of(kind))) return;
  for (const auto& name : common.only_on) declarations.clusters.emplace(name.value, name.where);
  const auto declare = [&](const EntityEntry& entry, EntityDeclaration declared,
                           Declarations& into) {
    check_ignored_configs(entry.spec.config, context.collector);
    declared.entity = entry.spec;
    type.declare(node, entry, std::move(declared), context, into);
  };
  EntityDeclaration declared{{}, transformed(common.only_on, &Located<std::string>::value)};
  const Node* clusters = node.find("clusters");
  if (!clusters) return declare(common, std::move(declared), declarations);

  const size_t copied_values = count_values(node) - count_values(*clusters) + only_on.size();
  const auto differing = std::make_shared<std::set<std::string>>();
  std::optional<EntityEntry> chosen;
  for (const yaml::Entry& differences : read_named_entries(*clusters, "clusters", context)) {
    context.spend(Counted::inherited_values, copied_values, differences.key);
    EntityEntry entry = common;
    read_keys(differences.value, entity_keys, "a cluster's differences", entry, context,
              map_kind_of(kind) | in_entity_cluster);
    const auto name = read_name(differences.key, "a cluster's name", context);
    if (name) declarations.clusters.emplace(*name, context.at(differences.key));
    if (name && name == cluster) {
      chosen = std::move(entry);
    } else if (name && context.keeps_every_cluster &&
               (declared.only_on.empty() || contains(declared.only_on, *name))) {
      differing->emplace(*name);
      declare(entry, {{}, {std::string(*name)}}, declarations);
    } else {
      Declarations discarded{declarations.budget};
      declare(entry, {}, discarded);
    }
  }
  declared.replaced_on = differing;
  declare(chosen ? *chosen : common, std::move(declared), declarations);
}

KeyList entity_key_list(ResourceKind kind, KeyLevel level) {
  return list_keys(entity_keys,
                   map_kind_of(kind) | (level == KeyLevel::per_cluster ? in_entity_cluster : 0));
}

}  // namespace topickeeper::spec

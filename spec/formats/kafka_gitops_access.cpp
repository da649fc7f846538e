#include "spec/formats/kafka_gitops_access.h"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "base/lookup.h"
#include "spec/formats/access.h"
#include "spec/formats/kafka_gitops_files.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view gitops_name = "kafka-gitops";

constexpr auto gitops_consumer_acls =
    std::to_array<AclTemplate>({{"group", "read", "{}", "group-id"}});
constexpr auto gitops_connector_acls =
    std::to_array<AclTemplate>({{"group", "read", "connect-{}"}});
constexpr auto gitops_storage_acls = std::to_array<AclTemplate>({
    {"topic", "read write", "connect-configs-{}", "config"},
    {"topic", "read write", "connect-offsets-{}", "offset"},
    {"topic", "read write", "connect-status-{}", "status"},
});
constexpr auto gitops_streams_acls = std::to_array<AclTemplate>({
    {"topic", "read write describe delete create alter alterConfigs describeConfigs", "{}",
     "application-id", NamePattern::prefixed},
    {"group", "read describe delete", "{}", "application-id"},
    {"cluster", "describeConfigs", cluster_resource_name},
});

struct GitopsRoleAcl {
  std::string_view role;
  AclTemplate acl;
};

constexpr auto gitops_role_acls = std::to_array<GitopsRoleAcl>({
    {"reader", {"topic", "read", "*"}},
    {"reader", {"group", "read", "*"}},
    {"writer", {"topic", "write", "*"}},
    {"operator", {"cluster", "describe", cluster_resource_name}},
    {"operator", {"topic", "describe describeConfigs", "*"}},
    {"operator", {"group", "read describe", "*"}},
});

// Reads `produces` and `consumes`. `if_consuming` is added if the latter is not empty.
void read_gitops_client(const Node& client, std::string_view name,
                        std::span<const AclTemplate> if_consuming, ReadContext& context,
                        GitopsAcls& found) {
  const Node* consumes = field(&client, "consumes");
  add_topic_acls(field(&client, "produces"), "write", context, found.acls);
  add_topic_acls(consumes, "read", context, found.acls);
  for (const Node* topics : {field(&client, "produces"), consumes})
    add_topic_acls(topics, "describe", context, found.describe_acls);
  if (consumes && !consumes->items().empty())
    add_acls(if_consuming, name, client, context, found.acls);
}

void read_gitops_connect(const Node& service, std::string_view name, ReadContext& context,
                         GitopsAcls& found) {
  check_keys(&service,
             {"type", "principal", "group-id", "storage-topics", "produces", "connectors"},
             Severity::error, context);
  read_gitops_client(service, name, {}, context, found);
  add_acls(gitops_consumer_acls, name, service, context, found.acls);
  const Node* storage = as_map(field(&service, "storage-topics"), context);
  check_keys(storage, {"config", "offset", "status"}, Severity::error, context);
  add_acls(gitops_storage_acls, name, storage ? *storage : service, context, found.acls);
  for (const yaml::Entry& entry : entries_of(as_map(field(&service, "connectors"), context))) {
    const auto connector = read_entity_name(entry.key, "a connector's name", context);
    if (!connector || !as_map(&entry.value, context)) continue;
    check_keys(&entry.value, {"produces", "consumes"}, Severity::error, context);
    read_gitops_client(entry.value, *connector, gitops_connector_acls, context, found);
  }
}

void read_gitops_service(const Node& service, std::string_view name, ReadContext& context,
                         GitopsAcls& found) {
  constexpr auto types =
      std::to_array<std::string_view>({"application", "kafka-streams", "kafka-connect"});
  const auto type = require_choice(service, "type", types, context);
  if (type == "application") {
    check_keys(&service, {"type", "principal", "group-id", "produces", "consumes"}, Severity::error,
               context);
    read_gitops_client(service, name, gitops_consumer_acls, context, found);
  } else if (type == "kafka-streams") {
    check_keys(&service, {"type", "principal", "application-id", "produces", "consumes"},
               Severity::error, context);
    read_gitops_client(service, name, {}, context, found);
    add_acls(gitops_streams_acls, name, service, context, found.acls);
  } else if (type == "kafka-connect") {
    read_gitops_connect(service, name, context, found);
  }
}

void read_gitops_user(const Node& user, std::string_view, ReadContext& context, GitopsAcls& found) {
  constexpr auto roles = std::to_array<std::string_view>({"reader", "writer", "operator"});
  check_keys(&user, {"principal", "roles"}, Severity::error, context);
  for (const Node& item : as_items(field(&user, "roles"), context)) {
    const auto role = read_choice(item, "role", roles, context);
    for (const GitopsRoleAcl& row : gitops_role_acls) {
      if (role == row.role) add_acls({&row.acl, 1}, "", item, context, found.acls);
    }
  }
}

struct GitopsSectionKeys {
  GitopsSection GitopsAccess::*section;
  std::string_view key;  // also in settings.files
  std::string_view custom_key;
  bool custom_needs_principal;
  void (*read)(const Node& body, std::string_view name, ReadContext& context, GitopsAcls& found);
};

constexpr auto gitops_sections = std::to_array<GitopsSectionKeys>({
    {&GitopsAccess::services, "services", "customServiceAcls", true, read_gitops_service},
    {&GitopsAccess::users, "users", "customUserAcls", false, read_gitops_user},
});

void read_gitops_custom_acl(const Node& node, bool needs_principal, ReadContext& context,
                            AclList& acls) {
  if (!as_map(&node, context)) return;
  check_keys(&node, {"name", "type", "pattern", "principal", "host", "operation", "permission"},
             Severity::error, context);
  const auto type = require_choice(node, "type", entity_format::acl_types, context);
  const auto name = require_name(node, "name", context);
  const auto pattern = require_choice(node, "pattern", acl_pattern_choices, context);
  const auto operation = require_choice(node, "operation", entity_format::acl_operations, context);
  const auto principal =
      needs_principal || field(&node, "principal") ? require_name(node, "principal", context) : "";
  const auto host = field(&node, "host") ? require_name(node, "host", context) : "*";
  const auto permission = field(&node, "permission")
                              ? require_choice(node, "permission", acl_permission_choices, context)
                              : "allow";
  if (!type || !name || !pattern || !operation || !principal || !host || !permission) return;
  acls.push_back({{.type = std::string(*type),
                   .name = *name,
                   .prefixed = pattern == "prefixed",
                   .principal = *principal,
                   .operation = std::string(*operation),
                   .allow = permission == "allow",
                   .host = *host},
                  context.at(node)});
}

GitopsSection read_gitops_section(const Node& document, const GitopsSectionKeys& keys,
                                  ReadContext& context) {
  GitopsSection section;
  if (const Node* file = field_at(&document, {"settings", "files", keys.key}))
    section.file = gitops_file_path(*file, context);
  for (const yaml::Entry& entry : entries_of(as_map(field(&document, keys.key), context))) {
    const auto name = read_entity_name(entry.key, "a name", context);
    if (!name || !as_map(&entry.value, context)) continue;
    GitopsAcls& found = section.entries[*name] = {.where = context.at(entry.key)};
    if (const Node* principal = field(&entry.value, "principal")) {
      if (auto text = read_entity_name(*principal, "a principal", context))
        found.principal = {std::move(*text), context.at(*principal)};
    }
    keys.read(entry.value, *name, context, found);
  }
  for (const yaml::Entry& entry : entries_of(as_map(field(&document, keys.custom_key), context))) {
    GitopsAcls& found =
        section.custom[std::string(entry.key.text())] = {.where = context.at(entry.key)};
    for (const yaml::Entry& acl : entries_of(as_map(&entry.value, context)))
      read_gitops_custom_acl(acl.value, keys.custom_needs_principal, context, found.acls);
  }
  return section;
}

void read_gitops_access_settings(const Node* settings, ReadContext& context, GitopsAccess& access) {
  const auto checked = [&](const Node* map, NameList known) {
    check_keys(as_map(map, context), known, Severity::error, context);
    return map;
  };
  checked(settings, {"ccloud", "topics", "services", "files"});
  checked(field(settings, "files"), {"topics", "services", "users"});
  const Node* services = checked(field(settings, "services"), {"acls"});
  const Node* acls = checked(field(services, "acls"), {"describeTopicEnabled"});
  if (const Node* enabled = field(acls, "describeTopicEnabled"))
    access.describes_topics = read_boolean(*enabled, context).value_or(false);
  const Node* ccloud = field(checked(field(settings, "ccloud"), {"enabled"}), "enabled");
  access.uses_ccloud = ccloud && read_boolean(*ccloud, context).value_or(false);
  if (!access.uses_ccloud) return;
  context.error(*ccloud, {"with ccloud enabled the principals are in Confluent Cloud, so this "
                          "file does not give its ACLs",
                          "turn it off and give each service and user a principal, or take "
                          "kafka-gitops out of accessFormats"});
}

// Whether another file names it in `settings.files`, which makes it no state file of its own.
bool is_included_gitops_file(const std::string& path, const Declarations& declarations) {
  const auto is_named_at = [&](std::string_view named, const Location& where) {
    return is_same_gitops_file(named, path) && where.path() != path;
  };
  for (const GitopsAccess& other : declarations.gitops_access) {
    for (const auto* file : {&other.services.file, &other.users.file}) {
      if (*file && is_named_at((*file)->value, (*file)->where)) return true;
    }
  }
  return std::ranges::any_of(declarations.included, [&](const IncludedFile& topics) {
    return is_named_at(topics.path, topics.where);
  });
}

// The state file's services or users. Those of the file that it names replace its own.
ByName<const GitopsAcls*> joined_gitops_entries(const GitopsAccess& state,
                                                const GitopsSectionKeys& keys,
                                                const Declarations& declarations,
                                                DiagnosticCollector& collector) {
  const GitopsSection& own = state.*keys.section;
  ByName<const GitopsAcls*> joined;
  for (const auto& [name, entry] : own.entries) joined[name] = &entry;
  if (!own.file) return joined;
  for (const GitopsAccess& other : declarations.gitops_access) {
    if (!is_same_gitops_file(other.path, own.file->value)) continue;
    for (const auto& [name, entry] : (other.*keys.section).entries) joined[name] = &entry;
    return joined;
  }
  report_missing_gitops_file(*own.file, collector);
  return joined;
}

void declare_gitops_section(const GitopsAccess& state, const GitopsSectionKeys& keys,
                            std::set<const GitopsAcls*>& used, Declarations& declarations,
                            DiagnosticCollector& collector) {
  for (const auto& [name, entry] : joined_gitops_entries(state, keys, declarations, collector)) {
    AclList acls = entry->acls;
    if (state.describes_topics) std::ranges::copy(entry->describe_acls, std::back_inserter(acls));
    const GitopsAcls* custom = find_in((state.*keys.section).custom, name);
    if (custom) std::ranges::copy(custom->acls, std::back_inserter(acls));
    used.insert({entry, custom});
    const auto lacks_principal = [](const auto& acl) { return acl.value.principal.empty(); };
    if (entry->principal.value.empty() && std::ranges::any_of(acls, lacks_principal)) {
      collector.error(entry->where, {fmt::format("'{}' has no 'principal'", name)});
      continue;
    }
    declare_bindings(acls, entry->principal, {.entity = {}}, collector, declarations);
  }
}

void warn_unused_gitops_acls(const GitopsSection& section, const GitopsSectionKeys& keys,
                             const std::set<const GitopsAcls*>& used,
                             DiagnosticCollector& collector) {
  const auto warn = [&](const ByName<GitopsAcls>& entries, const std::string& hint) {
    for (const auto& [name, entry] : entries) {
      if (used.contains(&entry)) continue;
      collector.warning(entry.where,
                        {fmt::format("these ACLs of '{}' are not applied", name), hint});
    }
  };
  warn(section.entries,
       fmt::format("kafka-gitops reads '{0}' from the state file and from settings.files.{0}, "
                   "which takes precedence",
                   keys.key));
  warn(section.custom,
       fmt::format("kafka-gitops reads '{}' only from the state file, and only for names in '{}'",
                   keys.custom_key, keys.key));
}

}  // namespace

void read_gitops_access(const Node& document, ReadContext& context, Declarations& declarations) {
  if (!reads_access(gitops_name, context)) {
    for (const GitopsSectionKeys& keys : gitops_sections) {
      for (const std::string_view key : {keys.key, keys.custom_key}) {
        warn_access_not_read(field(&document, key), fmt::format("the ACLs of '{}' are", key),
                             gitops_name, context);
      }
      warn_access_not_read(field_at(&document, {"settings", "files", keys.key}),
                           fmt::format("the ACLs of settings.files.{} are", keys.key), gitops_name,
                           context);
    }
    return;
  }
  GitopsAccess access{.path = context.file->path};
  read_gitops_access_settings(field(&document, "settings"), context, access);
  for (const GitopsSectionKeys& keys : gitops_sections) {
    access.*keys.section = read_gitops_section(document, keys, context);
    if (field(&document, keys.key)) declarations.lists_entities = true;
  }
  declarations.gitops_access.push_back(std::move(access));
}

void declare_gitops_access(Declarations& declarations, DiagnosticCollector& collector) {
  std::set<const GitopsAcls*> used;
  for (const GitopsAccess& state : declarations.gitops_access) {
    if (state.uses_ccloud || is_included_gitops_file(state.path, declarations)) continue;
    for (const GitopsSectionKeys& keys : gitops_sections)
      declare_gitops_section(state, keys, used, declarations, collector);
  }
  // After an error, an entry may be unused only because of that error.
  if (collector.has_errors()) return;
  for (const GitopsAccess& access : declarations.gitops_access) {
    for (const GitopsSectionKeys& keys : gitops_sections)
      warn_unused_gitops_acls(access.*keys.section, keys, used, collector);
  }
}

}  // namespace topickeeper::spec

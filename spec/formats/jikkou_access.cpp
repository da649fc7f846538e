#include "spec/formats/jikkou_access.h"

#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "spec/formats/access.h"
#include "spec/formats/formats.h"

namespace topickeeper::spec {
namespace {

std::string jikkou_role_title(std::string_view name) { return fmt::format("role '{}'", name); }

// Jikkou expands the expression against the topics that exist when it runs.
void report_jikkou_match(const Node& resource, bool allow, ReadContext& context) {
  const Node& pattern = *field(&resource, "patternType");
  const std::string hint = "name the resources with LITERAL or PREFIXED";
  // Leaving out a denial would give more access than the file declares.
  if (!allow) return context.error(pattern, {"a DENY ACL with MATCH is not supported", hint});
  context.collector.warning(context.at(pattern), {"an ACL with MATCH is not applied", hint});
}

void read_jikkou_acl(const Node& node, ReadContext& context, AclList& acls) {
  constexpr auto patterns = std::to_array<std::string_view>({"literal", "prefixed", "match"});
  if (!as_map(&node, context)) return;
  check_keys(&node, {"resource", "type", "operations", "host"}, Severity::warning, context);
  const Node* resource = as_map(require_field(node, "resource", context), context);
  if (!resource) return;
  check_keys(resource, {"type", "pattern", "patternType"}, Severity::warning, context);
  const auto type = require_choice(*resource, "type", entity_format::acl_types, context);
  const auto name = require_name(*resource, "pattern", context);
  const auto pattern = require_choice(*resource, "patternType", patterns, context);
  const auto permission = require_choice(node, "type", acl_permission_choices, context);
  const auto host = field(&node, "host") ? require_name(node, "host", context) : "*";
  if (!type || !name || !pattern || !permission || !host) return;
  if (pattern == "match") return report_jikkou_match(*resource, permission == "allow", context);
  for (const Node& item : as_items(require_field(node, "operations", context), context)) {
    const auto operation = read_choice(item, "operation", entity_format::acl_operations, context);
    if (!operation) continue;
    context.spend(Counted::inherited_values,
                  (sizeof(AclList::value_type) + name->size() + host->size()) / bytes_per_value,
                  item);
    acls.push_back({{.type = std::string(*type),
                     .name = *name,
                     .prefixed = pattern == "prefixed",
                     .operation = std::string(*operation),
                     .allow = permission == "allow",
                     .host = *host},
                    context.at(item)});
  }
}

AclList read_jikkou_acls(const Node& spec, ReadContext& context) {
  AclList acls;
  for (const Node& acl : as_items(field(&spec, "acls"), context))
    read_jikkou_acl(acl, context, acls);
  return acls;
}

std::optional<Located<std::string>> read_jikkou_name(const Node& resource, ReadContext& context) {
  const Node* metadata = as_map(require_field(resource, "metadata", context), context);
  auto name = metadata ? require_name(*metadata, "name", context) : std::nullopt;
  if (!name) return std::nullopt;
  return Located<std::string>{std::move(*name), context.at(*field(metadata, "name"))};
}

void read_jikkou_authorization(const Node& resource, const Node& spec,
                               const EntityDeclaration& common, ReadContext& context,
                               Declarations& declarations) {
  check_keys(&spec, {"acls", "roles"}, Severity::warning, context);
  const auto principal = read_jikkou_name(resource, context);
  if (!principal) return;
  if (common.entity.presence == Presence::absent) {
    context.collector.warning(principal->where,
                              {"only the ACLs that are listed here are deleted",
                               "Jikkou deletes all of the principal's ACLs, so list them all"});
  }
  declare_bindings(read_jikkou_acls(spec, context), *principal, common, context.collector,
                   declarations);
  for (const Node& item : as_items(field(&spec, "roles"), context)) {
    if (const auto role = read_entity_name(item, "a role's name", context)) {
      context.spend(Counted::resources, 1, item);
      context.spend(Counted::inherited_values,
                    count_values(common) + count_as_values(principal->value), item);
      declarations.role_assignments.push_back(
          {{jikkou_role_title(*role), context.at(item)}, *principal, common});
    }
  }
}

void read_jikkou_role(const Node& resource, const Node& spec, const EntityDeclaration& common,
                      ReadContext& context, Declarations& declarations) {
  declarations.has_supporting_document = true;
  check_keys(&spec, {"acls"}, Severity::warning, context);
  const auto name = read_jikkou_name(resource, context);
  if (!name) return;
  if (common.entity.presence != Presence::present) {
    context.collector.warning(name->where,
                              {"jikkou.io/delete and jikkou.io/ignore have no effect on a role",
                               "take the role out of each principal's 'roles'"});
  }
  declarations.shared.push_back({.title = jikkou_role_title(name->value),
                                 .where = name->where,
                                 .acls = read_jikkou_acls(spec, context)});
}

enum class QuotaPart : uint8_t { none, named, by_default };

struct JikkouQuotaType {
  std::string_view name;
  QuotaPart user;
  QuotaPart client;
};

constexpr auto jikkou_quota_types = std::to_array<JikkouQuotaType>({
    {"USER", QuotaPart::named, QuotaPart::none},
    {"USERS_DEFAULT", QuotaPart::by_default, QuotaPart::none},
    {"USER_CLIENT", QuotaPart::named, QuotaPart::named},
    {"USER_ALL_CLIENTS", QuotaPart::named, QuotaPart::by_default},
    {"CLIENT", QuotaPart::none, QuotaPart::named},
    {"CLIENTS_DEFAULT", QuotaPart::none, QuotaPart::by_default},
});

void read_jikkou_quota(const Node&, const Node& spec, const EntityDeclaration& common,
                       ReadContext& context, Declarations& declarations) {
  check_keys(&spec, {"type", "entity", "configs"}, Severity::warning, context);
  const auto name = require_choice(
      spec, "type", transformed(jikkou_quota_types, &JikkouQuotaType::name), context);
  if (!name) return;
  const JikkouQuotaType& type = *find_by(jikkou_quota_types, *name, &JikkouQuotaType::name);
  const Node* entity = as_map(field(&spec, "entity"), context);
  check_keys(entity, {"user", "clientId"}, Severity::warning, context);
  bool is_complete = true;
  const auto read_part = [&](QuotaPart part, std::string_view key) -> std::optional<std::string> {
    if (part == QuotaPart::named) {
      if (!entity) require_field(spec, "entity", context);
      auto value = entity ? require_quota_name(*entity, key, context) : std::nullopt;
      is_complete = is_complete && value;
      return value;
    }
    if (!text_of(field(entity, key)).empty()) {
      warn_not_applied(field(entity, key), fmt::format("with the type {}, '{}' is", *name, key),
                       context);
    }
    if (part == QuotaPart::none) return std::nullopt;
    return std::string(default_entity);
  };
  const QuotaEntity quota{.user = read_part(type.user, "user"),
                          .client = read_part(type.client, "clientId")};
  const Node* configs = as_map(field(&spec, "configs"), context);
  check_keys(configs, {"producerByteRate", "consumerByteRate", "requestPercentage"},
             Severity::warning, context);
  if (!is_complete) return;
  declare_quota(spec, quota,
                {.producer_byte_rate = field(configs, "producerByteRate"),
                 .consumer_byte_rate = field(configs, "consumerByteRate"),
                 .request_percentage = field(configs, "requestPercentage")},
                common, context, declarations);
}

struct JikkouAccessKind {
  std::string_view name;
  void (*read)(const Node& resource, const Node& spec, const EntityDeclaration& common,
               ReadContext& context, Declarations& declarations);
};

constexpr auto jikkou_access_kinds = std::to_array<JikkouAccessKind>({
    {"KafkaPrincipalAuthorization", read_jikkou_authorization},
    {"KafkaPrincipalRole", read_jikkou_role},
    {"KafkaClientQuota", read_jikkou_quota},
});

// An item has its list's labels and annotations, unless it sets them itself.
EntityDeclaration read_jikkou_metadata(const Node& resource, const Node* list,
                                       ReadContext& context) {
  const auto is_annotated = [&](std::string_view key) {
    const Node* own = field_at(&resource, {"metadata", "annotations", key});
    return is_true(own ? own : field_at(list, {"metadata", "annotations", key}));
  };
  TopicSpec labelled;
  read_list_labels(list, labelled, context);
  read_labels(field_at(&resource, {"metadata", "labels"}), labelled, context);
  EntityDeclaration common{.entity = {}, .labels = std::move(labelled.labels)};
  if (is_annotated("jikkou.io/delete")) common.entity.presence = Presence::absent;
  if (is_annotated("jikkou.io/ignore")) common.entity.presence = Presence::unmanaged;
  return common;
}

void read_jikkou_access_item(const Node& resource, std::string_view kind, const Node* list,
                             ReadContext& context, Declarations& declarations) {
  if (!as_map(&resource, context)) return;
  const Node* own_kind = field(&resource, "kind");
  if (own_kind) kind = own_kind->text();
  const auto* known = find_by(jikkou_access_kinds, kind, &JikkouAccessKind::name);
  if (!known) {
    return context.error(
        own_kind ? *own_kind : resource,
        {fmt::format("unknown kind '{}'", kind),
         suggest(kind, transformed(jikkou_access_kinds, &JikkouAccessKind::name))});
  }
  check_keys(&resource, {"apiVersion", "kind", "metadata", "spec", "status", "template"},
             Severity::warning, context);
  const EntityDeclaration common = read_jikkou_metadata(resource, list, context);
  if (const Node* spec = as_map(require_field(resource, "spec", context), context))
    known->read(resource, *spec, common, context, declarations);
}

}  // namespace

void read_jikkou_access(const Node& resource, ReadContext& context, Declarations& declarations) {
  std::string_view kind = text_of(field(&resource, "kind"));
  if (!kind.ends_with("List"))
    return read_jikkou_access_item(resource, kind, nullptr, context, declarations);
  kind = kind.substr(0, kind.rfind("List"));
  declarations.lists_entities = true;
  for (const Node& item : as_items(require_field(resource, "items", context), context))
    read_jikkou_access_item(item, kind, &resource, context, declarations);
}

void assign_jikkou_roles(Declarations& declarations, DiagnosticCollector& collector) {
  for (const auto& [role, principal, common] : declarations.role_assignments) {
    if (const SharedValues* found = find_shared(role, declarations.shared, collector))
      declare_bindings(found->acls, principal, common, collector, declarations);
  }
}

}  // namespace topickeeper::spec

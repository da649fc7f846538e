#include "spec/reading/entity_values.h"

#include <arpa/inet.h>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/entity_catalogue.h"

namespace topickeeper::spec {
namespace {

std::string normalise_choice(std::string_view word) {
  std::string letters = lower_case(word);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
  return letters;
}

}  // namespace

Result<std::string_view> parse_choice(std::string_view text, std::string_view what,
                                      std::span<const std::string_view> choices) {
  for (const std::string_view word : choices) {
    if (normalise_choice(word) == normalise_choice(text)) return word;
  }
  return fail(Error{fmt::format("unknown {} '{}'", what, text), suggest(text, choices)});
}

std::optional<std::string_view> read_choice(const Node& node, std::string_view what,
                                            std::span<const std::string_view> choices,
                                            ReadContext& context) {
  const auto text = read_text(node, "a word", context);
  return text ? context.accept(node, parse_choice(*text, what, choices)) : std::nullopt;
}

std::optional<std::string> read_entity_name(const Node& node, std::string_view expected,
                                            ReadContext& context) {
  const auto name = read_name(node, expected, context);
  if (!name) return std::nullopt;
  if (!name->empty()) return std::string(*name);
  return context.reject(node, {fmt::format("{} cannot be empty", expected)});
}

Result<void> check_acl(const AclBinding& acl) {
  const size_t colon = acl.principal.find(':');
  if (colon == std::string::npos || colon == 0 || colon + 1 == acl.principal.size()) {
    return fail(Error{fmt::format("the principal '{}' is not Type:name", acl.principal),
                      "write it like \"User:alice\""});
  }
  if (acl.type == "cluster" && acl.name != cluster_resource_name)
    return fail("in an ACL the cluster is called {}, not '{}'", cluster_resource_name, acl.name);
  if (!contains(entity_format::acl_types, acl.type))
    return fail("unknown resource type '{}'", acl.type);
  if (!contains(entity_format::acl_operations, acl.operation))
    return fail("unknown operation '{}'", acl.operation);
  return {};
}

std::optional<std::string> read_entity_value(ResourceKind kind, std::string_view key,
                                             const Node& value, ReadContext& context) {
  if (is_sensitive_config(key))
    return context.accept(value, normalise_entity_config(kind, key, ""));
  const auto text = read_config_text(value, context);
  return text ? context.accept(value, normalise_entity_config(kind, key, *text)) : std::nullopt;
}

void declare_acls(const Node& node, const AclRule& rule, const EntityDeclaration& common,
                  ReadContext& context, Declarations& declarations) {
  if (!rule.operations ||
      (rule.operations->kind() == Kind::list && rule.operations->items().empty()))
    return context.error(node, {"this ACL has no 'operations'"});
  for (const Node& item : read_list(*rule.operations, "a list of operations", context)) {
    const auto operation = read_choice(item, "operation", entity_format::acl_operations, context);
    if (!operation || !rule.type || !rule.name || !rule.principal || !rule.host) continue;
    const AclBinding acl{.type = std::string(*rule.type),
                         .name = *rule.name,
                         .prefixed = rule.prefixed,
                         .principal = *rule.principal,
                         .operation = std::string(*operation),
                         .allow = rule.allow,
                         .host = *rule.host};
    if (!declare_binding(node, acl, context.at(item), common, context, declarations)) return;
  }
}

void declare_checked_binding(const AclBinding& acl, Location where, EntityDeclaration common,
                             Declarations& declarations) {
  EntitySpec& entity = common.entity;
  entity.resource = key_of(acl);
  entity.where = std::move(where);
  for (const auto& [key, value] : acl_granted) entity.config.values[key] = {value, entity.where};
  declarations.add_entity(std::move(common));
}

bool declare_binding(const Node& node, const AclBinding& acl, Location where,
                     const EntityDeclaration& common, ReadContext& context,
                     Declarations& declarations) {
  if (const auto valid = check_acl(acl); !valid) {
    context.error(node, valid.error());
    return false;
  }
  declare_checked_binding(acl, std::move(where), common, declarations);
  return true;
}

Result<void> check_quota(const QuotaEntity& quota, const DesiredConfig& config) {
  if (quota.ip && (quota.user || quota.client))
    return fail("a quota is for an IP address, or for a user or client id, but not both");
  std::array<uint8_t, 16> address{};
  if (quota.ip && quota.ip != default_entity &&
      ::inet_pton(AF_INET, quota.ip->c_str(), address.data()) != 1 &&
      ::inet_pton(AF_INET6, quota.ip->c_str(), address.data()) != 1) {
    return fail(Error{fmt::format("'{}' is not an IP address", *quota.ip),
                      "give one address, or \"<default>\" for all"});
  }
  for (const auto& [key, value] : config.values) {
    if (quota.ip && key != entity_format::ip_quota_key)
      return fail("an IP address can have only the quota {}", entity_format::ip_quota_key);
    if (!quota.ip && key == entity_format::ip_quota_key)
      return fail("only an IP address can have the quota {}", key);
  }
  return {};
}

}  // namespace topickeeper::spec

#include "spec/reading/entity_values.h"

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

std::optional<std::string_view> read_choice(const Node& node, std::string_view what,
                                            std::span<const std::string_view> choices,
                                            ReadContext& context) {
  const auto text = read_text(node, "a word", context);
  if (!text) return std::nullopt;
  for (const std::string_view word : choices) {
    if (normalise_choice(word) == normalise_choice(*text)) return word;
  }
  return context.reject(node,
                        {fmt::format("unknown {} '{}'", what, *text), suggest(*text, choices)});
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
    if (const auto valid = check_acl(acl); !valid) return context.error(node, valid.error());
    EntitySpec& entity = declarations.entities.emplace_back(common).entity;
    entity.resource = key_of(acl);
    entity.where = context.at(item);
    for (const auto& [key, value] : acl_granted) entity.config.values[key] = {value, entity.where};
  }
}

}  // namespace topickeeper::spec

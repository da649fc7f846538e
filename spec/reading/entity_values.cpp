#include "spec/reading/entity_values.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/entity_catalogue.h"

namespace topickeeper::spec {
namespace {

std::string folded_word(std::string_view word) {
  std::string letters = lower_case(word);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-'; });
  return letters;
}

}  // namespace

std::optional<std::string_view> read_word(const Node& node, std::string_view what,
                                          std::span<const std::string_view> words, Source& source) {
  const auto text = read_text(node, "a word", source);
  if (!text) return std::nullopt;
  for (const std::string_view word : words) {
    if (folded_word(word) == folded_word(*text)) return word;
  }
  source.error(node, {fmt::format("unknown {} '{}'", what, *text), suggest(*text, words)});
  return std::nullopt;
}

std::optional<std::string> read_entity_name(const Node& node, std::string_view expected,
                                            Source& source) {
  const auto name = read_name(node, expected, source);
  if (!name) return std::nullopt;
  if (!name->empty()) return std::string(*name);
  source.error(node, {fmt::format("{} cannot be empty", expected)});
  return std::nullopt;
}

Result<void> check_acl(const AclBinding& acl) {
  const size_t colon = acl.principal.find(':');
  if (colon == std::string::npos || colon == 0 || colon + 1 == acl.principal.size()) {
    return fail(Error{fmt::format("the principal '{}' is not Type:name", acl.principal),
                      "write it like \"User:alice\""});
  }
  if (acl.type == "cluster" && acl.name != cluster_resource_name)
    return fail("in an ACL the cluster is called {}, not '{}'", cluster_resource_name, acl.name);
  if (!contains(acl_resource_words, acl.type)) return fail("unknown resource type '{}'", acl.type);
  if (!contains(acl_operation_words, acl.operation))
    return fail("unknown operation '{}'", acl.operation);
  return {};
}

std::optional<std::string> read_entity_value(ResourceKind kind, std::string_view key,
                                             const Node& value, Source& source) {
  if (is_sensitive_config(key)) return source.accept(value, normalise_entity_config(kind, key, ""));
  const auto text = read_config_text(value, source);
  return text ? source.accept(value, normalise_entity_config(kind, key, *text)) : std::nullopt;
}

void declare_acls(const Node& node, const AclRule& rule, const EntityDeclaration& common,
                  Source& source, Declarations& declarations) {
  if (!rule.operations ||
      (rule.operations->kind() == Kind::list && rule.operations->items().empty()))
    return source.error(node, {"this ACL has no 'operations'"});
  for (const Node& item : read_list(*rule.operations, "a list of operations", source)) {
    const auto operation = read_word(item, "operation", acl_operation_words, source);
    if (!operation || !rule.type || !rule.name || !rule.principal || !rule.host) continue;
    const AclBinding acl{.type = std::string(*rule.type),
                         .name = *rule.name,
                         .prefixed = rule.prefixed,
                         .principal = *rule.principal,
                         .operation = std::string(*operation),
                         .allow = rule.allow,
                         .host = *rule.host};
    if (const auto valid = check_acl(acl); !valid) return source.error(node, valid.error());
    EntitySpec& entity = declarations.entities.emplace_back(common).entity;
    entity.resource = key_of(acl);
    entity.where = source.at(item);
    for (const auto& [key, value] : acl_granted) entity.config.values[key] = {value, entity.where};
  }
}

}  // namespace topickeeper::spec

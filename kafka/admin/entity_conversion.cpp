#include "kafka/admin/entity_conversion.h"

#include <algorithm>
#include <span>

#include "cluster/resources/entity_format.h"

namespace topickeeper::kafka {
namespace {

using AclWords = std::span<const std::string_view>;

std::optional<std::string> acl_word(AclWords words, int8_t code) {
  const int index = code - entity_format::first_acl_code;
  if (index < 0 || index >= std::ssize(words)) return std::nullopt;
  return std::string(words[index]);
}

std::optional<int8_t> acl_code(AclWords words, std::string_view word) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) return std::nullopt;
  return static_cast<int8_t>(found - words.begin() + entity_format::first_acl_code);
}

}  // namespace

std::optional<ResourceKey> quota_key(const std::vector<wire::QuotaEntityPart>& parts) {
  if (parts.empty()) return std::nullopt;
  QuotaEntity entity;
  for (const auto& [type, name] : parts) {
    // One that is really called "<default>" must not pass for the default.
    if ((type != "user" && type != "client-id") || name == default_entity) return std::nullopt;
    (type == "user" ? entity.user : entity.client) = name.value_or(std::string(default_entity));
  }
  return key_of(entity);
}

std::vector<wire::QuotaEntityPart> quota_parts(const ResourceKey& key) {
  const QuotaEntity entity = quota_entity(key).value_or(QuotaEntity());
  std::vector<wire::QuotaEntityPart> parts;
  if (entity.user) parts.push_back({"user", entity.user});
  if (entity.client) parts.push_back({"client-id", entity.client});
  for (wire::QuotaEntityPart& part : parts) {
    if (part.name == default_entity) part.name.reset();
  }
  return parts;
}

std::optional<ResourceKey> acl_key(const wire::AclFields& acl) {
  const auto type = acl_word(entity_format::acl_types, acl.type);
  const auto operation = acl_word(entity_format::acl_operations, acl.operation);
  if (!type || !operation) return std::nullopt;
  return key_of(AclBinding{*type, acl.name, acl.pattern == wire::AclFields::prefixed, acl.principal,
                           *operation, acl.permission == wire::AclFields::allow, acl.host});
}

std::optional<wire::AclFields> acl_fields(const ResourceKey& key) {
  using wire::AclFields;
  const AclBinding acl = acl_binding(key).value_or(AclBinding());
  const auto type = acl_code(entity_format::acl_types, acl.type);
  const auto operation = acl_code(entity_format::acl_operations, acl.operation);
  if (!type || !operation) return std::nullopt;
  return AclFields{.type = *type,
                   .name = acl.name,
                   .pattern = acl.prefixed ? AclFields::prefixed : AclFields::literal,
                   .principal = acl.principal,
                   .host = acl.host,
                   .operation = *operation,
                   .permission = acl.allow ? AclFields::allow : AclFields::deny};
}

}  // namespace topickeeper::kafka

#include "kafka/admin/entity_conversion.h"

#include <algorithm>
#include <span>

#include "cluster/resources/entity_format.h"

namespace topickeeper::kafka {
namespace {

using AclNames = std::span<const std::string_view>;

std::optional<std::string> acl_name_of(AclNames names, int8_t code) {
  const int index = code - entity_format::first_acl_code;
  if (index < 0 || index >= std::ssize(names)) return std::nullopt;
  return std::string(names[index]);
}

std::optional<int8_t> acl_code_of(AclNames names, std::string_view name) {
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<int8_t>(found - names.begin() + entity_format::first_acl_code);
}

}  // namespace

std::optional<ResourceKey> quota_key(const std::vector<wire::QuotaEntityPart>& parts) {
  if (parts.empty()) return std::nullopt;
  QuotaEntity entity;
  for (const auto& [type, name] : parts) {
    auto* field = type == "user" ? &entity.user : type == "ip" ? &entity.ip : &entity.client;
    // An entity whose name really is "<default>" must not be mistaken for the default entity.
    if ((field == &entity.client && type != "client-id") || name == default_entity)
      return std::nullopt;
    *field = name.value_or(std::string(default_entity));
  }
  return key_of(entity);
}

std::vector<wire::QuotaEntityPart> to_wire_entity(const ResourceKey& key) {
  const QuotaEntity entity = quota_entity(key).value_or(QuotaEntity());
  std::vector<wire::QuotaEntityPart> parts;
  if (entity.user) parts.push_back({"user", entity.user});
  if (entity.client) parts.push_back({"client-id", entity.client});
  if (entity.ip) parts.push_back({"ip", entity.ip});
  for (wire::QuotaEntityPart& part : parts) {
    if (part.name == default_entity) part.name.reset();
  }
  return parts;
}

std::optional<ResourceKey> acl_key(const wire::Acl& acl) {
  const auto type = acl_name_of(entity_format::acl_types, acl.type);
  const auto operation = acl_name_of(entity_format::acl_operations, acl.operation);
  if (!type || !operation) return std::nullopt;
  return key_of(AclBinding{.type = *type,
                           .name = acl.name,
                           .prefixed = acl.pattern == wire::Acl::prefixed,
                           .principal = acl.principal,
                           .operation = *operation,
                           .allow = acl.permission == wire::Acl::allow,
                           .host = acl.host});
}

std::optional<wire::Acl> to_wire_acl(const ResourceKey& key) {
  using wire::Acl;
  const AclBinding acl = acl_binding(key).value_or(AclBinding());
  const auto type = acl_code_of(entity_format::acl_types, acl.type);
  const auto operation = acl_code_of(entity_format::acl_operations, acl.operation);
  if (!type || !operation) return std::nullopt;
  return Acl{.type = *type,
             .name = acl.name,
             .pattern = acl.prefixed ? Acl::prefixed : Acl::literal,
             .principal = acl.principal,
             .host = acl.host,
             .operation = *operation,
             .permission = acl.allow ? Acl::allow : Acl::deny};
}

}  // namespace topickeeper::kafka

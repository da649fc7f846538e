#include "cluster/resources/entities.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"

namespace topickeeper {

std::string sanitise(std::string_view name) { return url_encoded(name, "~"); }

std::string desanitise(std::string_view name) { return url_decoded(name); }

ResourceKey key_of(const QuotaEntity& entity) {
  std::vector<std::string> parts;
  const auto add = [&](const char* type, const std::optional<std::string>& name) {
    if (name) parts.insert(parts.end(), {type, *name == default_entity ? *name : sanitise(*name)});
  };
  add("users", entity.user);
  add("clients", entity.client);
  return {ResourceKind::quota, join(parts, "/")};
}

std::optional<BrokerId> broker_id_of(const ResourceKey& key) {
  const auto id = key.kind == ResourceKind::broker ? parse_integer(key.name) : std::nullopt;
  return id ? std::optional(static_cast<BrokerId>(*id)) : std::nullopt;
}

std::optional<QuotaEntity> quota_entity(const ResourceKey& key) {
  const auto parts = split(key.name, '/');
  if (key.kind != ResourceKind::quota) return std::nullopt;
  if (parts.size() == 2 && parts[0] == "users") return QuotaEntity{.user = desanitise(parts[1])};
  if (parts.size() == 2 && parts[0] == "clients")
    return QuotaEntity{.client = desanitise(parts[1])};
  if (parts.size() != 4 || parts[0] != "users" || parts[2] != "clients") return std::nullopt;
  return QuotaEntity{desanitise(parts[1]), desanitise(parts[3])};
}

ResourceKey key_of(const AclBinding& acl) {
  return {ResourceKind::acl,
          fmt::format("{}/{}/{}/{}/{}/{}/{}", acl.type, acl.prefixed ? "prefixed" : "literal",
                      sanitise(acl.name), sanitise(acl.principal), acl.operation,
                      acl.allow ? "allow" : "deny", sanitise(acl.host))};
}

std::optional<AclBinding> acl_binding(const ResourceKey& key) {
  const auto parts = split(key.name, '/');
  if (key.kind != ResourceKind::acl || parts.size() != 7) return std::nullopt;
  return AclBinding{.type = std::string(parts[0]),
                    .name = desanitise(parts[2]),
                    .prefixed = parts[1] == "prefixed",
                    .principal = desanitise(parts[3]),
                    .operation = std::string(parts[4]),
                    .allow = parts[5] == "allow",
                    .host = desanitise(parts[6])};
}

}  // namespace topickeeper

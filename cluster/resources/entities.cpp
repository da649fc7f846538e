#include "cluster/resources/entities.h"

#include <cctype>
#include <charconv>

#include <fmt/core.h>

#include "base/text.h"

namespace topickeeper {

std::string sanitise(std::string_view name) {
  std::string escaped;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) || c == '.' || c == '_' || c == '-';
    escaped += plain ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return escaped;
}

std::string desanitise(std::string_view name) {
  std::string plain;
  for (size_t i = 0; i < name.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = name.data() + i + 1;
    if (name[i] == '%' && i + 2 < name.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      plain += static_cast<char>(byte);
      i += 2;
    } else {
      plain += name[i] == '+' ? ' ' : name[i];
    }
  }
  return plain;
}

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
  return AclBinding{std::string(parts[0]), desanitise(parts[2]),  parts[1] == "prefixed",
                    desanitise(parts[3]),  std::string(parts[4]), parts[5] == "allow",
                    desanitise(parts[6])};
}

}  // namespace topickeeper

#include "cluster/resources/entities.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/lookup.h"
#include "base/pattern.h"
#include "base/text.h"
#include "cluster/resources/scram_user.h"

namespace topickeeper {
namespace {

// Follows ZooKeeper's PathUtils, which forbids surrogates and therefore everything above U+FFFF.
bool is_znode_name(std::string_view name) {
  static const Pattern allowed =
      *Pattern::compile(R"([^/\x00-\x1f\x7f-\x9f\x{d800}-\x{f8ff}\x{fff0}-\x{10ffff}]+)");
  return name != "." && name != ".." && allowed.matches_whole(name);
}

std::optional<std::string> describe_acl(const ResourceKey& key) {
  const auto acl = acl_binding(key);
  if (!acl) return std::nullopt;
  return fmt::format("acl {} {} {} on {} {}{}{}", acl->allow ? "allow" : "deny", acl->principal,
                     acl->operation, acl->type, acl->name, acl->prefixed ? " (prefixed)" : "",
                     acl->host == "*" ? "" : " from " + acl->host);
}

std::optional<std::string> describe_quota(const ResourceKey& key) {
  const auto quota = quota_entity(key);
  if (!quota) return std::nullopt;
  return fmt::format("quota of{}{}{}", quota->user ? " user " + *quota->user : "",
                     quota->client ? " client " + *quota->client : "",
                     quota->ip ? " IP " + *quota->ip : "");
}

constexpr auto all_entity_kinds = std::to_array<EntityKind>({
    {ResourceKind::quota, "quota", "quotas", describe_quota},
    {ResourceKind::broker, "broker config", "brokerConfigs"},
    {ResourceKind::acl, "ACL", "acls", describe_acl},
    {ResourceKind::scram_user, "SCRAM user", "scramUsers", describe_scram_user},
});

}  // namespace

std::span<const EntityKind> entity_kinds() { return all_entity_kinds; }

const EntityKind* find_entity_kind(ResourceKind kind) {
  return find_by(all_entity_kinds, kind, &EntityKind::kind);
}

std::string sanitise(std::string_view name) { return url_encoded(name, "~"); }

std::string desanitise(std::string_view name) { return url_decoded(name); }

ResourceKey key_of(const QuotaEntity& entity) {
  // Brokers resolve the name of an address as it is, so it is not escaped.
  if (entity.ip) return {ResourceKind::quota, "ips/" + *entity.ip};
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
  if (parts.size() == 2 && parts[0] == "ips") return QuotaEntity{.ip = std::string(parts[1])};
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

Result<void> check_znode_names(const ResourceKey& resource) {
  const auto refuse = [](std::string_view what, std::string_view name) {
    return fail({fmt::format("ZooKeeper cannot hold {} for the name '{}'", what, printable(name)),
                 "a znode cannot be named '.' or '..', or contain '/', control characters or emoji",
                 ErrorCode::invalid_input});
  };
  if (const auto acl = acl_binding(resource); acl && !is_znode_name(acl->name))
    return refuse("ACLs", acl->name);
  if (const auto user = scram_user(resource); user && !is_znode_name(sanitise(user->name)))
    return refuse("a SCRAM user", user->name);
  if (resource.kind != ResourceKind::quota || resource == all_of_kind(resource.kind)) return {};
  // A quota's key is its path. It is already escaped, but "." and ".." survive the escaping.
  const auto parts = split(resource.name, '/');
  const auto invalid = std::ranges::find_if_not(parts, is_znode_name);
  if (invalid != parts.end()) return refuse("a quota", *invalid);
  return {};
}

}  // namespace topickeeper

#include "spec/owners/boundary.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/acl_roles.h"
#include "cluster/resources/entities.h"
#include "cluster/resources/scram_user.h"

namespace topickeeper {
namespace {

// The names that decide whose a resource is.
struct BoundedNames {
  OwnedNames Owner::*list;
  std::string_view setting;
  std::string name;
  bool is_prefix = false;
};

// Returns nothing for a resource that only an admin may declare.
std::optional<BoundedNames> bounded_names(const ResourceKey& resource) {
  if (resource.kind == ResourceKind::topic) return {{&Owner::topics, "topics", resource.name}};
  if (const auto acl = acl_binding(resource)) {
    const bool is_wildcard = !acl->prefixed && acl->name == "*";
    const auto among = [&](OwnedNames Owner::*list, std::string_view setting) {
      return BoundedNames{list, setting, is_wildcard ? "" : acl->name,
                          acl->prefixed || is_wildcard};
    };
    if (acl->type == "topic") return among(&Owner::topics, "topics");
    if (acl->type == "group") return among(&Owner::groups, "groups");
    if (acl->type == "transactionalId") return among(&Owner::transactional_ids, "transactionalIds");
    return std::nullopt;
  }
  // Anyone can send any client id, so only a quota's user says whose it is.
  std::optional<std::string> user = quota_entity(resource).value_or(QuotaEntity()).user;
  if (const auto scram = scram_user(resource)) user = scram->name;
  if (!user || user == default_entity) return std::nullopt;
  return {{&Owner::principals, "principals", "User:" + *user}};
}

// An ACL on the store topic would let an owner rewrite who owns what.
bool reaches_internal_topic(const BoundedNames& names, const Settings& settings) {
  if (names.list != &Owner::topics) return false;
  const auto is_reached = [&](std::string_view internal) {
    return names.is_prefix && internal.starts_with(names.name);
  };
  return is_internal_topic(names.name, settings.store_topic) || is_reached(settings.store_topic) ||
         is_reached(default_store_topic);
}

// Precondition: the settings have owners. They all share one index.
NameOwners::Owners holders_of(const BoundedNames& names, const Settings& settings) {
  const NameOwners& owners = *(settings.owners.begin()->second.*names.list).owners;
  return names.is_prefix ? owners.of_prefix(names.name) : owners.of(names.name);
}

// "billing" and "billing.orders" are named after User:billing.
bool is_named_after(std::string_view name, std::string_view principal) {
  const std::string_view user = principal.substr(principal.find(':') + 1);
  return name.starts_with(user) &&
         (name.size() == user.size() || contains(std::string_view(".-_"), name[user.size()]));
}

// Whether the ACL only lets its principal use a group or transactional id of its own, as a role
// would. It is its own if the same owner has both, or if nobody has it and it is named after it.
bool grants_own_resource(const ResourceKey& resource, const Settings& settings) {
  const auto acl = acl_binding(resource);
  const auto names = bounded_names(resource);
  if (!acl || !names || !acl->allow || acl->type == "topic" || acl->principal.ends_with(":*"))
    return false;
  const std::string_view role = acl->type == "group" ? "consumer" : "producer";
  if (acl->operation != "describe" && !contains(role_operations(role, acl->type), acl->operation))
    return false;
  const NameOwners::Owners holders = holders_of(*names, settings);
  if (holders.empty()) return !names->is_prefix && is_named_after(acl->name, acl->principal);
  return std::ranges::any_of(
      holders_of({&Owner::principals, "principals", acl->principal}, settings),
      [&](std::string_view owner) { return holders.contains(owner); });
}

}  // namespace

NameOwners::Owners boundary_owners(const ResourceKey& resource, const Settings& settings) {
  if (settings.owners.empty()) return {};
  const auto names = bounded_names(resource);
  if (!names || reaches_internal_topic(*names, settings)) return {};
  return holders_of(*names, settings);
}

bool is_inside_boundary(const ResourceKey& resource, const Owner& owner, const Settings& settings) {
  return boundary_owners(resource, settings).contains(owner.name);
}

Authority authority_over(const ResourceKey& resource, const Owner& owner,
                         const Settings& settings) {
  if (owner.is_admin) return Authority::admin;
  if (is_inside_boundary(resource, owner, settings)) return Authority::owner;
  return grants_own_resource(resource, settings) ? Authority::grantor : Authority::none;
}

std::string boundary_owner(const ResourceKey& resource, const Settings& settings) {
  const NameOwners::Owners owners = boundary_owners(resource, settings);
  return owners.empty() ? "" : std::string(*owners.begin());
}

Error describe_outside(const ResourceKey& resource, const std::string& name,
                       const Settings& settings) {
  const std::string subject =
      resource.kind == ResourceKind::topic ? "'" + resource.name + "'" : to_string(resource);
  const std::string outside = fmt::format("{} is outside the boundary of '{}'", subject, name);
  const auto names = bounded_names(resource);
  if (!names || (!names->name.empty() && reaches_internal_topic(*names, settings)))
    return {outside, "only an owner with admin: true may declare it"};
  const std::string setting = fmt::format("owners.{}.{} in topickeeper.yaml", name, names->setting);
  if (const std::string other = boundary_owner(resource, settings); !other.empty()) {
    return {fmt::format("{}, and inside that of '{}'", outside, other),
            fmt::format("ask '{}' to declare it, or change {}", other, setting)};
  }
  const auto& globs = (settings.owners.at(name).*names->list).globs;
  const std::string has = globs.empty()
                              ? fmt::format("it has no {}", names->setting)
                              : fmt::format("its {} are {}", names->setting, join_some(globs));
  return {fmt::format("{}: {}{}", outside, has,
                      names->is_prefix ? ", and this reaches names that are not its own" : ""),
          "change it, or change " + setting};
}

std::optional<std::string> grantee_of(const ResourceKey& resource, const Owner& owner,
                                      const Settings& settings) {
  const auto acl = acl_binding(resource);
  if (!acl || !acl->allow || acl->type != "topic" || !is_inside_boundary(resource, owner, settings))
    return std::nullopt;
  return acl->principal;
}

}  // namespace topickeeper

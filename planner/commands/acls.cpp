#include "planner/commands/acls.h"

#include "base/lookup.h"
#include "cluster/resources/acl_roles.h"
#include "spec/reading/entity_values.h"

namespace topickeeper {
namespace {

bool is_selected_by(const AclBinding& acl, const std::string& type, const std::string& name,
                    PatternFilter pattern) {
  if (acl.type != type) return false;
  if (pattern == PatternFilter::match)
    return acl.prefixed ? name.starts_with(acl.name) : acl.name == name || acl.name == "*";
  return acl.name == name &&
         (pattern == PatternFilter::any || acl.prefixed == (pattern == PatternFilter::prefixed));
}

// As in kafka-acls, the pattern type does not apply to the cluster.
PatternFilter pattern_for(const std::string& type, const AclRequest& request) {
  return type == "cluster" ? PatternFilter::literal : request.pattern;
}

std::vector<std::string> requested_operations(const std::string& type, const AclRequest& request) {
  if (request.roles.empty())
    return request.operations.empty() ? std::vector<std::string>{"all"} : request.operations;
  if (type == "cluster" && request.idempotent) return {"idempotentWrite"};
  std::vector<std::string> operations;
  for (const std::string& role : request.roles) {
    for (const std::string_view operation : role_operations(role, type))
      operations.emplace_back(operation);
  }
  return operations;
}

// The bindings that the request names on one resource pattern.
std::vector<AclBinding> requested_bindings(const AclBinding& resource, const AclRequest& request) {
  std::vector<AclBinding> bindings;
  for (const std::string& operation : requested_operations(resource.type, request)) {
    for (const AclRequest::Principals* principals : {&request.allowed, &request.denied}) {
      for (const std::string& principal : principals->names) {
        for (const std::string& host :
             principals->hosts.empty() ? std::vector<std::string>{"*"} : principals->hosts) {
          bindings.push_back({resource.type, resource.name, resource.prefixed, principal, operation,
                              principals == &request.allowed, host});
        }
      }
    }
  }
  return bindings;
}

Desired declare_bindings(const std::set<ResourceKey>& bindings, Presence presence) {
  DesiredConfig granted;
  for (const auto& [key, value] : acl_granted) granted.values[key] = {value};
  return {.entities = transformed(bindings, [&](const ResourceKey& key) {
            return EntitySpec{.resource = key, .presence = presence, .config = granted};
          })};
}

}  // namespace

Result<std::vector<AclBinding>> list_acls(const AclRequest& request,
                                          std::span<const std::string> principals,
                                          const State& state) {
  if (const auto all = state.config_of(all_of_kind(ResourceKind::acl)); !all)
    return fail(all.error());
  std::vector<AclBinding> listed;
  for (const auto& [key, config] : state.configs) {
    const auto acl = config && !config->empty() ? acl_binding(key) : std::nullopt;
    const auto selects = [&](const auto& resource) {
      return is_selected_by(*acl, resource.first, resource.second,
                            pattern_for(resource.first, request));
    };
    if (acl && (request.resources.empty() || std::ranges::any_of(request.resources, selects)) &&
        (principals.empty() || contains(principals, acl->principal)))
      listed.push_back(*acl);
  }
  return listed;
}

Result<Desired> declare_added_acls(const AclRequest& request) {
  if (request.pattern != PatternFilter::literal && request.pattern != PatternFilter::prefixed)
    return fail("--add needs a --resource-pattern-type of literal or prefixed");
  if (request.allowed.names.empty() && request.denied.names.empty())
    return fail("--add needs --allow-principal or --deny-principal");
  std::set<ResourceKey> added;
  for (const auto& [type, name] : request.resources) {
    for (const AclBinding& acl : requested_bindings(
             {type, name, pattern_for(type, request) == PatternFilter::prefixed}, request)) {
      if (const auto valid = spec::check_acl(acl); !valid) return fail(valid.error());
      added.insert(key_of(acl));
    }
  }
  return declare_bindings(added, Presence::present);
}

Result<Desired> declare_removed_acls(const AclRequest& request, const State& state) {
  const bool names_principals = !request.allowed.names.empty() || !request.denied.names.empty();
  // kafka-acls would ignore these, and remove every ACL of the resource.
  if (!names_principals && !(request.operations.empty() && request.roles.empty()))
    return fail("an operation or a role needs --allow-principal or --deny-principal");
  return list_acls(request, {}, state).map([&](const std::vector<AclBinding>& live) {
    std::set<ResourceKey> removed;
    for (const AclBinding& acl : live) {
      const ResourceKey key = key_of(acl);
      const auto is_this = [&](const AclBinding& requested) { return key_of(requested) == key; };
      if (!names_principals || std::ranges::any_of(requested_bindings(acl, request), is_this))
        removed.insert(key);
    }
    return declare_bindings(removed, Presence::absent);
  });
}

}  // namespace topickeeper

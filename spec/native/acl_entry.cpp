#include "spec/native/acl_entry.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/acl_roles.h"
#include "spec/limits.h"
#include "spec/reading/entity_values.h"

namespace topickeeper::spec {
namespace {

constexpr std::string_view application_id_key = "applicationId";

// The keys that an entry with this role must have.
std::vector<std::string_view> keys_needed_by(std::string_view role) {
  if (role == "streams") return {application_id_key};
  return split(role == "consumer" ? "topic group" : "topic", ' ');
}

bool check_role_keys(const Node& node, std::string_view role, const AclEntry& entry,
                     ReadContext& context) {
  std::optional<std::pair<const Node*, Error>> problem;
  for (const std::string_view key : keys_needed_by(role)) {
    if (!find_by(entry.resources, key, &AclEntry::Resources::key))
      problem = {&node, {fmt::format("the role {} needs '{}'", role, key)}};
  }
  for (const auto& [key, value, names] : entry.resources) {
    if (role == "streams" ? key == application_id_key : !role_operations(role, key).empty())
      continue;
    problem = {
        value,
        {fmt::format("the role {} takes no '{}'", role, key), "grant that in an ACL of its own"}};
  }
  if (entry.operations)
    problem = {entry.operations, {"this ACL has both 'role' and 'operations'", "keep one"}};
  // Denying a producer's Describe would stop the same principal's consumers too.
  if (!entry.allow) problem = {&node, {"a role cannot be denied", "list the operations to deny"}};
  if (problem) context.error(*problem->first, problem->second);
  return !problem;
}

bool check_operation_keys(const Node& node, const AclEntry& entry, ReadContext& context) {
  const auto& resources = entry.resources;
  if (resources.empty()) {
    context.error(node, {"this ACL names no resource",
                         "add topic, group, transactionalId or 'cluster: true'"});
  } else if (resources.size() > 1) {
    context.error(*resources[1].node, {fmt::format("this ACL has both '{}' and '{}'",
                                                   resources[0].key, resources[1].key),
                                       "write one ACL for each resource, or give it a role"});
  } else if (resources[0].key == application_id_key) {
    context.error(*resources[0].node, {"applicationId goes with 'role: streams'"});
  } else {
    return true;
  }
  return false;
}

// Only the fields that name the resource are set.
std::vector<AclBinding> resource_patterns(const AclEntry& entry) {
  std::vector<AclBinding> patterns;
  for (const auto& [key, node, names] : entry.resources) {
    for (const std::string& name : names) {
      if (key != application_id_key) {
        patterns.push_back({std::string(key), name, entry.prefixed});
        continue;
      }
      // Streams names each internal topic "APPLICATION-...", and its group after the application.
      patterns.push_back({"topic", entry.prefixed ? name : name + "-", true});
      patterns.push_back({"group", name, entry.prefixed});
    }
  }
  return patterns;
}

size_t mean_size(const std::vector<std::string>& names) {
  size_t bytes = 0;
  for (const std::string& name : names) bytes += name.size();
  return names.empty() ? 0 : bytes / names.size();
}

}  // namespace

void declare_acl_entry(const Node& node, const AclEntry& entry, const EntityDeclaration& common,
                       ReadContext& context, Declarations& declarations) {
  const auto role =
      entry.role ? read_choice(*entry.role, "role", acl_roles, context) : std::nullopt;
  if (entry.role ? !role || !check_role_keys(node, *role, entry, context)
                 : !check_operation_keys(node, entry, context))
    return;
  std::vector<AclBinding> patterns = resource_patterns(entry);
  const size_t combinations = entry.principals.size() * patterns.size() * entry.hosts.size();
  if (combinations > max_acl_combinations) {
    return context.error(node,
                         {fmt::format("this ACL passes the limit of {} combinations of principal, "
                                      "resource and host",
                                      max_acl_combinations),
                          "use a prefix, or split it"});
  }
  // Counted first, since a binding takes time even if it has a mistake and declares nothing.
  const size_t operations = entry.operations ? count_values(*entry.operations) : 1;
  const size_t name_bytes = mean_size(entry.principals) + mean_size(entry.hosts) +
                            mean_size(transformed(patterns, &AclBinding::name));
  context.spend(Counted::values, combinations * operations * (1 + name_bytes / bytes_per_value),
                node);
  const auto declare = [&](AclBinding acl) {
    if (!role) {
      return declare_acls(
          node,
          {acl.type, acl.name, acl.principal, acl.host, acl.prefixed, acl.allow, entry.operations},
          common, context, declarations);
    }
    for (const std::string_view operation : role_operations(*role, acl.type)) {
      acl.operation = operation;
      declare_binding(node, acl, context.at(*entry.role), common, context, declarations);
    }
  };
  for (const AclBinding& pattern : patterns) {
    for (const std::string& principal : entry.principals) {
      for (const std::string& host : entry.hosts)
        declare({pattern.type, pattern.name, pattern.prefixed, principal, "", entry.allow, host});
    }
  }
}

}  // namespace topickeeper::spec

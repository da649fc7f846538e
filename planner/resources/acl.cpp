#include <array>

#include <arpa/inet.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "cluster/resources/entities.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace acl_resource {
namespace {

void compare(ResourceDiff& diff, const State& state, const Settings& /*settings*/) {
  compare_config(diff, state, {}, {});
}

// Each check returns the reason why the binding cannot match as intended, if there is one.

std::optional<std::string> check_name(const AclBinding& acl) {
  if (acl.prefixed && acl.name.find('*') != std::string::npos) {
    return "a prefix is plain text, so '*' in it is no wildcard; to match every name, use the "
           "literal \"*\"";
  }
  if (acl.name != "*" && acl.name.find_first_of("*?") != std::string::npos)
    return "only a whole name of \"*\" is a wildcard; for a prefix, use pattern: prefixed";
  const bool may_name_topic =
      acl.name == "*" || check_topic_name(acl.name + (acl.prefixed ? "x" : ""));
  if (acl.type == "topic" && !may_name_topic) return "no topic can have such a name";
  return std::nullopt;
}

std::optional<std::string> check_principal(const AclBinding& acl) {
  const size_t colon = acl.principal.find(':');
  const std::string type = acl.principal.substr(0, colon);
  const std::string name = acl.principal.substr(colon + 1);
  if (type != "User" && lower_case(trim(type)) == "user")
    return "a principal's type is compared exactly, and Kafka's is 'User'";
  if (trim(name) != name) return "the principal's name has a space at one end";
  // A certificate's distinguished name may itself contain a '*'.
  if (name != "*" && contains(name, '*') && !contains(name, '='))
    return "only the whole principal \"User:*\" is a wildcard";
  return std::nullopt;
}

// Kafka compares the host with the client's address as Java prints it.
std::optional<std::string> check_host(const AclBinding& acl) {
  std::array<uint16_t, 8> groups{};
  const std::string address = acl.host.substr(0, acl.host.find('/'));
  const bool is_ipv4 = ::inet_pton(AF_INET, address.c_str(), groups.data()) == 1;
  const bool is_ipv6 = ::inet_pton(AF_INET6, address.c_str(), groups.data()) == 1;
  if (acl.host == "*" || (is_ipv4 && address == acl.host)) return std::nullopt;
  if (!is_ipv4 && !is_ipv6) return "the host is compared with the client's IP address, not a name";
  if (address != acl.host) return "most releases compare the host as text, so a range is not one";
  std::ranges::transform(groups, groups.begin(), [](uint16_t group) { return ntohs(group); });
  const std::string spelled = fmt::format("{:x}", fmt::join(groups, ":"));
  if (spelled == acl.host) return std::nullopt;
  return "Kafka spells that address " + spelled;
}

std::optional<std::string> check_operation(const AclBinding& acl) {
  static const std::map<std::string_view, std::string_view> operations_by_type = {
      {"topic", "read write create delete alter describe describeConfigs alterConfigs"},
      {"group", "read delete describe describeConfigs alterConfigs"},
      {"cluster",
       "create alter describe clusterAction describeConfigs alterConfigs idempotentWrite"},
      {"transactionalId", "write describe"},
      {"delegationToken", "describe"},
      {"user", "createTokens describeTokens"},
  };
  const std::vector<std::string_view> operations = split(operations_by_type.at(acl.type), ' ');
  // Allowing one of these also allows describe.
  const bool implies = acl.allow && contains(operations, "describe") &&
                       contains(split("read write delete alter", ' '), acl.operation);
  if (acl.operation == "all" || implies || contains(operations, acl.operation)) return std::nullopt;
  return fmt::format("Kafka never asks for {} on a {}", acl.operation, acl.type);
}

std::vector<std::string> warnings(const ResourceDiff& diff, const State& /*state*/) {
  const auto acl = acl_binding(diff.resource);
  if (!acl || diff.presence != Presence::present) return {};
  std::vector<std::string> messages;
  for (const auto check : {check_name, check_principal, check_host, check_operation}) {
    if (const auto why = check(*acl))
      messages.push_back(
          fmt::format("{} cannot match as it seems meant to: {}", diff.subject(), *why));
  }
  return messages;
}

}  // namespace
}  // namespace acl_resource

const ResourceType acl_type{.kind = ResourceKind::acl,
                            .noun = "ACL",
                            .effect_if_undeclared = "the access stays as it is",
                            .compare = acl_resource::compare,
                            .actions = alter_config,
                            .warnings = acl_resource::warnings};

}  // namespace topickeeper

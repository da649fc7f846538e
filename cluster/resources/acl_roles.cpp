#include "cluster/resources/acl_roles.h"

#include "base/text.h"

namespace topickeeper {
namespace {

struct RoleGrant {
  std::string_view role;
  std::string_view type;
  std::string_view operations;
};

// The first two roles are those of kafka-acls --producer and --consumer. The topics of `streams`
// are an application's internal ones, which it creates, and from which it deletes records.
constexpr auto role_grants = std::to_array<RoleGrant>({
    {"producer", "topic", "write describe create"},
    {"producer", "transactionalId", "write describe"},
    {"consumer", "topic", "read describe"},
    {"consumer", "group", "read"},
    {"streams", "topic", "read write create delete describe describeConfigs"},
    {"streams", "group", "read describe"},
});

}  // namespace

std::vector<std::string_view> role_operations(std::string_view role, std::string_view type) {
  for (const RoleGrant& grant : role_grants) {
    if (grant.role == role && grant.type == type) return split(grant.operations, ' ');
  }
  return {};
}

}  // namespace topickeeper

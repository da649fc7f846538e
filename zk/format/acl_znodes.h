#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cluster/resources/entities.h"

// The paths and formats of the nodes in which Kafka's authorizer keeps ACLs. There is one node for
// each resource pattern.
namespace topickeeper::zk {

namespace paths {

inline const std::string literal_acls = "/kafka-acl";
inline const std::string prefixed_acls = "/kafka-acl-extended/prefixed";
inline const std::string literal_acl_changes = "/kafka-acl-changes";
inline const std::string prefixed_acl_changes = "/kafka-acl-extended-changes";

std::string acl_folder(const AclBinding& binding);
// Fails if the resource's name is not a valid znode name. Kafka does not escape it.
Result<std::string> acl(const AclBinding& binding);

}  // namespace paths

// Kafka 2.0 added prefixed ACLs, and made brokers skip a notification that they cannot read.
enum class AclRelease { before_2_0, since_2_0 };

struct AclEdit {
  AclBinding binding{};
  bool granted = false;
};

// Each binding gets its type, name and pattern from `resource`.
Result<std::vector<AclBinding>> decode_acls(std::string_view data, const AclBinding& resource);

// Whether `decode_acls` skips an ACL because its operation or permission is unknown.
bool has_unknown_acls(std::string_view data);

// `data` is the node's current data, which must decode, or is empty for a new node. Returns nothing
// if no binding is left.
std::optional<std::string> with_acls_edited(std::string_view data,
                                            const std::vector<AclEdit>& edits);

// One notification for each spelling of the resource type that the brokers may expect.
std::vector<std::string> encode_acl_notifications(const AclBinding& resource, AclRelease release);

}  // namespace topickeeper::zk

#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cluster/resources/entities.h"

// Where Kafka's authorizer keeps its ACLs, and in what form: one node for each resource pattern.
namespace topickeeper::zk {

namespace paths {

inline const std::string literal_acls = "/kafka-acl";
inline const std::string prefixed_acls = "/kafka-acl-extended/prefixed";
inline const std::string literal_acl_changes = "/kafka-acl-changes";
inline const std::string prefixed_acl_changes = "/kafka-acl-extended-changes";

// The parent of the nodes of this binding's resource type and pattern type.
std::string acl_folder(const AclBinding& binding);
// Fails if the resource's name, which Kafka does not escape, cannot be that of a znode.
Result<std::string> acl(const AclBinding& binding);

}  // namespace paths

struct AclEdit {
  AclBinding binding{};
  bool granted = false;
};

// Each binding gets its type, name and pattern from `resource`.
Result<std::vector<AclBinding>> decode_acls(std::string_view data, const AclBinding& resource);

// Whether `decode_acls` leaves out an entry, for its operation or permission.
bool has_unknown_acls(std::string_view data);

// `data` is the node as it is, which must decode, or empty for a new one. The result is empty if
// no binding is left.
std::string with_acls_edited(std::string_view data, const std::vector<AclEdit>& edits);

// One notification for each spelling of the resource type that the brokers may expect.
std::vector<std::string> encode_acl_notifications(const AclBinding& resource, bool since_kafka_2);

}  // namespace topickeeper::zk

#include "zk/client/new_nodes.h"

#include <utility>

namespace topickeeper::zk {

Result<std::shared_ptr<const Acl>> acl_for_children_of(Client& client, const std::string& parent) {
  auto acl = client.acl_of(parent);
  if (!acl) return fail(acl.error());
  if (acl->empty()) return fail("{} does not exist, or its ACL may not be read", parent);
  for (const AclEntry& entry : *acl) {
    // ZooKeeper hides the digest from those who may not administer the node.
    if (entry.scheme == "digest" && entry.id.ends_with(":x")) {
      return fail("ZooKeeper denied access to the ACL of {}; authenticate as the brokers do",
                  parent);
    }
  }
  return std::make_shared<const Acl>(std::move(*acl));
}

Result<void> create_empty_node(Client& client, const std::string& path,
                               std::shared_ptr<const Acl> acl) {
  const Op create{.kind = Op::Kind::create, .path = path, .acl = std::move(acl)};
  const MultiResult result = client.multi({&create, 1});
  if (result.kind == MultiResult::Kind::refused) return fail("{}", result.reason);
  return {};
}

}  // namespace topickeeper::zk

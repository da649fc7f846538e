#pragma once

#include <memory>
#include <string>

#include "zk/client/client.h"

// ZooKeeper nodes do not inherit ACLs, so we copy one from an existing node. An open node would be
// a hole in a secured cluster, and a node that only we may write would lock the controller out.
namespace topickeeper::zk {

Result<std::shared_ptr<const Acl>> acl_for_children_of(Client& client, const std::string& parent);

// Creates an empty node. It is not an error if another client created it first, or if the reply was
// lost: the caller's next use of the node shows whether it exists.
Result<void> create_empty_node(Client& client, const std::string& path,
                               std::shared_ptr<const Acl> acl);

}  // namespace topickeeper::zk

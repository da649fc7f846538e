#pragma once

#include "base/result.h"
#include "cluster/model.h"

namespace topickeeper {

// Fails if Kafka could not store the resource in ZooKeeper, because a name in it cannot be that of
// a znode: an ACL's resource name, or a quota's user or client id.
Result<void> check_znode_names(const ResourceKey& resource);

}  // namespace topickeeper

#pragma once

#include "base/result.h"
#include "cluster/model.h"

namespace topickeeper {

// Fails if Kafka could not store the resource in ZooKeeper, because an ACL's resource name, or a
// quota's user or client id, is not a valid znode name.
Result<void> check_znode_names(const ResourceKey& resource);

}  // namespace topickeeper

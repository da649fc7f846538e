#pragma once

#include <span>

#include "zk/read/cluster_read.h"

namespace topickeeper::zk {

// Adds broker configs, quotas and ACLs to `cluster`, with their nodes. Those nodes may also hold
// passwords and SCRAM credentials, which are kept out of `cluster.state`.
Result<void> read_entities_into(ClusterRead& cluster, Client& client,
                                std::span<const ResourceKey> resources);

}  // namespace topickeeper::zk

#pragma once

#include <span>

#include "zk/read/cluster_read.h"

namespace topickeeper::zk {

// Adds broker configs, quotas and ACLs to `tree`, with their nodes. Those nodes also hold passwords
// and SCRAM credentials, which are kept out of its state.
Result<void> read_entities_into(ClusterRead& tree, Client& client,
                                std::span<const ResourceKey> resources);

}  // namespace topickeeper::zk

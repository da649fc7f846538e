#pragma once

#include <span>
#include <string>

#include "zk/read/cluster_read.h"

namespace topickeeper::zk {

// Adds the named store entries to `cluster`. "moves/" selects a whole group, and "" every entry.
Result<void> read_store_entries_into(ClusterRead& cluster, Client& client,
                                     std::span<const std::string> names);

}  // namespace topickeeper::zk

#pragma once

#include <span>
#include <string>

#include "zk/read/cluster_read.h"

// topickeeper's own records: the record "moves/orders" is the znode /topickeeper/moves/orders.
namespace topickeeper::zk {

std::string store_entry_path(std::string_view name);

// Adds the named records to `tree`. "moves/" names a whole group, and "" every record.
Result<void> read_store_entries_into(ClusterRead& tree, Client& client,
                                     std::span<const std::string> names);

// Creates the nodes above a group's records, unless they exist.
Result<void> create_store_group(Client& client, std::string_view group);

}  // namespace topickeeper::zk

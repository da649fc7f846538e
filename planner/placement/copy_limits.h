#pragma once

#include <span>

#include "planner/placement/broker_index.h"
#include "planner/placement/partition_placement.h"

namespace topickeeper::placement {

// Sends copies elsewhere, or drops those that only a rebalance asks for, until they fit the disks
// and `max_bytes`. Those that fit nowhere stay, for the rules to refuse. Returns whether it dropped
// any.
bool fit_copies(const RelocationRequest& request, const BrokerIndex& index,
                std::span<PartitionPlacement> placements);

}  // namespace topickeeper::placement

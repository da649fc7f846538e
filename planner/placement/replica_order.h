#pragma once

#include <span>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Turns placements into ordered replica lists. Each new broker takes the position of the one that
// it replaces. Then the preferred leaders are balanced by reordering as few lists as possible.
// Returns one assignment for each topic, which is empty if the topic has no placement.
std::vector<Assignment> order_replicas(const RelocationRequest& request, const BrokerIndex& index,
                                       std::span<const PartitionPlacement> placements);

}  // namespace topickeeper::placement

#pragma once

#include <span>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Turns seatings into replica lists: each successor in its predecessor's position, and then the
// preferred leaders evened by reordering as few lists as can be. Returns an assignment per topic,
// empty for those that have no seating.
std::vector<Assignment> put_in_order(const RelocationRequest& request, const Site& site,
                                     std::span<const Seating> seatings);

}  // namespace topickeeper::placement

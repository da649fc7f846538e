#pragma once

#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Swaps replicas between pairs of brokers where that improves the TieBreak and changes neither the
// balance nor the cost. This is a local search, and it stops after a fixed amount of work.
void improve_by_swaps(Layout& layout);

}  // namespace topickeeper::placement

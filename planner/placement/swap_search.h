#pragma once

#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Lets pairs of brokers trade seats where that lessens the Harm and changes neither the balance
// nor the cost. A local search, which on a large cluster stops after a fixed amount of work.
void trade(Layout& layout);

}  // namespace topickeeper::placement

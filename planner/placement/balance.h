#pragma once

#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Makes the loads as even as they can be (the least sum of squares), at the least cost that such
// loads can have. Both are exact: this is a minimum-cost flow, solved by cancelling cycles.
void balance(Layout& layout);

}  // namespace topickeeper::placement

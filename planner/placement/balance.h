#pragma once

#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Makes the loads as even as possible, meaning the least sum of squares. Among the layouts that
// achieve this, it finds one of least cost. Both results are exact: this is a minimum-cost flow,
// solved by cancelling negative cycles. A bounded local search then improves the TieBreak.
void balance(Layout& layout);

}  // namespace topickeeper::placement

#pragma once

#include <string>
#include <vector>

#include "planner/plan.h"
#include "report/text/style.h"

namespace topickeeper {

// Replicas and leaders per broker: '#' stays, '+' arrives and '-' leaves.
std::string load_bars(const std::vector<BrokerLoad>& loads, Style style);

}  // namespace topickeeper

#pragma once

#include <span>
#include <string>

#include "planner/plan.h"
#include "report/text/style.h"

namespace topickeeper {

// Each broker's load before and after: '#' stays, '+' arrives and '-' leaves. Disks and traffic are
// shown if any broker is known to have some.
std::string load_bars(std::span<const BrokerLoad> loads, Style style);

}  // namespace topickeeper

#pragma once

#include <span>

#include "planner/health/finding.h"
#include "planner/plan.h"
#include "report/json/document.h"

// The JSON that commands and /status have in common.
namespace topickeeper {

OutputJson load_fields(const BrokerLoad& load);
OutputJson health_fields(std::span<const Finding> findings);

}  // namespace topickeeper

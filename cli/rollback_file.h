#pragma once

#include <string>

#include "planner/plan.h"
#include "report/printer.h"

namespace topickeeper {

// Saves the assignment from before the plan's moves, in Kafka's format. A plan that moves nothing
// leaves an existing file as it is.
Result<void> save_rollback_file(const std::string& path, const Plan& plan, const Printer& printer);

}  // namespace topickeeper

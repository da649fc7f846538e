#pragma once

#include "planner/placement/balancer.h"
#include "planner/placement/constraints.h"
#include "planner/placement/load_model.h"

namespace topickeeper::placement {

// Says which brokers end further than the tolerance from their share of the bytes, and why.
std::vector<std::string> describe_disk_limits(const Balancing& balancing, const LoadModel& model,
                                              const CopyBudget& budget);

}  // namespace topickeeper::placement

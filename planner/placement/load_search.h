#pragma once

#include "planner/placement/balancer.h"

namespace topickeeper::placement {

// Brings every broker inside the bands of a LoadModel, for few bytes. A transfer gains what it
// takes off the brokers' distance from their bands, and costs the bytes that it copies. Those that
// gain most for their cost are made first. It stops only when none is worth its cost, so a second
// run finds nothing to do.
std::vector<std::string> even_out_load(const Balancing& balancing);

}  // namespace topickeeper::placement

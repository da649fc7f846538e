#pragma once

#include "planner/placement/balancer.h"

namespace topickeeper::placement {

// Evens out what the leaders send, and to a lesser degree how many partitions each broker leads. It
// only reorders replicas, and so copies nothing. See `Balancer::choose_leaders`.
std::vector<std::string> even_out_leader_traffic(const Balancing& balancing,
                                                 std::span<const int64_t> sent);

}  // namespace topickeeper::placement

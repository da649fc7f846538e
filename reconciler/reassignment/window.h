#pragma once

#include <span>
#include <vector>

#include "reconciler/reassignment/job.h"

namespace topickeeper {

struct MoveLimits {
  int partitions = 50;  // being copied at once
  int per_broker = 10;  // copies that one broker sends or receives at once
};

// Picks the waiting moves that fit beside those in flight. Drains come first, and then the largest
// partitions of the brokers that have the most left to copy. Returns the moves picked for each job,
// in the order of `jobs`.
std::vector<std::vector<Move>> fill_window(std::span<const ReassignmentJob> jobs,
                                           MoveLimits limits);

}  // namespace topickeeper

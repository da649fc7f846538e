#pragma once

#include <span>
#include <string>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/partition_placement.h"

namespace topickeeper::placement {

// Placements to improve in place. They meet the constraints, apart from those of a CopyBudget.
struct Balancing {
  const RelocationRequest& request;
  const BrokerIndex& index;
  std::span<PartitionPlacement> placements;
  ReplicaCounts counts;  // of the whole cluster, with the placements
};

// How one objective is reached. Each function returns what limits the result, in sentences.
struct Balancer {
  std::vector<std::string> (*move_replicas)(const Balancing& balancing);
  // Each placement holds only its partition's leader. `sent` has the bytes a second that each
  // broker sends for all other partitions.
  std::vector<std::string> (*choose_leaders)(const Balancing& balancing,
                                             std::span<const int64_t> sent);
};

extern const Balancer count_balancer;
extern const Balancer disk_balancer;
extern const Balancer load_balancer;

}  // namespace topickeeper::placement

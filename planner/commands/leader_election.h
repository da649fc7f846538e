#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>

#include "cluster/state.h"
#include "planner/plan.h"

// Preferred leader elections. Each function needs the health of the topics concerned.
namespace topickeeper {

using PartitionsByTopic = ByName<std::set<int>>;

// Whether the partition's first replica is live and in sync.
bool can_elect_preferred(const std::string& topic, int partition, const State& state);

void add_elections(const std::string& topic, std::span<const int> partitions, const State& state,
                   Plan& plan);

// Every partition, if none is `named`. Fails if a named one does not exist.
Result<PartitionsByTopic> select_partitions(const std::optional<PartitionsByTopic>& named,
                                            const State& state);

// Elects those that their first replica does not lead, and refuses those that it cannot lead.
Plan plan_elections(const PartitionsByTopic& partitions, const State& state);

}  // namespace topickeeper

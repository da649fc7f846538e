#pragma once

#include <optional>
#include <set>
#include <vector>

#include "cluster/groups.h"

namespace topickeeper {

// The partitions of `topics` for which the group has an offset. An empty set stands for all of a
// topic's. Fails if the group has none for a topic, or for a partition that is named.
Result<std::vector<TopicPartition>> offsets_to_delete(const ConsumerGroup& group,
                                                      const ByName<std::set<int>>& topics);

// Set if a member reads one of `topics`. With no topics, any member counts.
std::optional<Error> offset_deletion_refusal(const ConsumerGroup& group,
                                             const ByName<std::set<int>>& topics);

}  // namespace topickeeper

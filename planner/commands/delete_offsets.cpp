#include "planner/commands/delete_offsets.h"

#include <algorithm>

#include "planner/commands/reset_offsets.h"

namespace topickeeper {

Result<std::vector<TopicPartition>> offsets_to_delete(const ConsumerGroup& group,
                                                      const ByName<std::set<int>>& topics) {
  std::vector<TopicPartition> chosen;
  for (const auto& [partition, offset] : group.offsets) {
    if (is_selected(partition, topics)) chosen.push_back(partition);
  }
  for (const auto& [topic, partitions] : topics) {
    if (std::ranges::count(chosen, topic, &TopicPartition::topic) <
        std::max<ptrdiff_t>(std::ssize(partitions), 1))
      return fail("it has no offset for {} {}",
                  partitions.empty() ? "topic" : "a named partition of", topic);
  }
  return chosen;
}

std::optional<Error> offset_deletion_refusal(const ConsumerGroup& group,
                                             const ByName<std::set<int>>& topics) {
  // An old consumer's subscriptions are not read, so any member may want any topic.
  if (group.in_zookeeper) return offset_reset_refusal(group);
  const auto is_chosen = [&](const TopicPartition& key) { return topics.contains(key.topic); };
  const auto reads_them = [&](const GroupMember& member) {
    return topics.empty() || std::ranges::any_of(member.assigned, is_chosen);
  };
  return std::ranges::any_of(group.members, reads_them) ? offset_reset_refusal(group)
                                                        : std::nullopt;
}

}  // namespace topickeeper

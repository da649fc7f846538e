#pragma once

#include "cli/groups/directory.h"
#include "planner/commands/reset_offsets.h"

namespace topickeeper {

// The flags that say which offsets go where.
struct ResetFlags {
  std::vector<std::string> topics;
  bool all_topics = false;
  bool to_earliest = false;
  bool to_latest = false;
  bool to_current = false;
  std::string to_datetime;
  std::string to_offset;
  std::string shift_by;
  std::string from_file;

  void declare(Flags& flags);
  int count_targets() const;
};

struct ResetRequest {
  ByName<std::set<int>> topics{};  // none means all of the group's, and no partitions all of them
  OffsetTarget target{};
  std::vector<SavedOffset> saved{};  // if any, they replace the target
};

Result<ResetRequest> parse_reset(const ResetFlags& flags);

// The group as it is now, or an empty one if a reset would create it.
Result<ConsumerGroup> group_to_reset(const GroupDirectory& directory, const ResetRequest& request,
                                     const std::string& name);

// Writes nothing.
Result<GroupOffsets> plan_reset(const GroupDirectory& directory, const ResetRequest& request,
                                const ConsumerGroup& group);

// Stores the group's offsets, and succeeds only once it has read them back.
Result<void> store_offsets(const GroupDirectory& directory, const ConsumerGroup& group);

}  // namespace topickeeper

#pragma once

#include <string>

#include "cluster/group_directory.h"
#include "planner/commands/reset_offsets.h"

namespace topickeeper {

// The group as it is now, or an empty group if the reset would create it.
Result<ConsumerGroup> read_group_to_reset(const GroupDirectory& directory,
                                          const OffsetResetRequest& request,
                                          const std::string& name);

// Reads what `plan_offset_reset` needs, and calls it. Writes nothing.
Result<GroupOffsets> read_and_plan_offset_reset(const GroupDirectory& directory,
                                                const OffsetResetRequest& request,
                                                const ConsumerGroup& group);

// Commits the offsets, and succeeds only after it has read them back.
Result<void> apply_offset_reset(const GroupDirectory& directory, const ConsumerGroup& group,
                                const GroupOffsets& offsets);

}  // namespace topickeeper

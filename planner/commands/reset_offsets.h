#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/groups.h"
#include "spec/offset_file.h"

// Decides a consumer group's new offsets. reconciler/executor/offset_reset.h reads the inputs and
// commits the result.
namespace topickeeper {

enum class ResetMode { dry_run, execute };

struct OffsetTarget {
  enum class Kind { earliest, latest, time, offset, shift };

  Kind kind = Kind::offset;
  int64_t amount = 0;  // milliseconds since 1970, an offset, or a number of records
};

using OffsetTargets = std::map<TopicPartition, OffsetTarget>;

struct OffsetResetRequest {
  // No topics means all that the group has offsets for. No partitions means all of the topic's.
  ByName<std::set<int>> topics{};
  OffsetTarget target{};
  std::vector<SavedOffset> saved{};  // if there are any, they replace `target`
};

struct LogRange {
  int64_t start = 0;
  int64_t end = 0;
  std::optional<int64_t> at_time{};  // of the first record at or after the target's time, if any
};

using LogRanges = std::map<TopicPartition, LogRange>;

// "orders-3".
std::string to_string(const TopicPartition& partition);

// Whether `topics`, as in `OffsetResetRequest`, selects the partition.
bool is_selected(const TopicPartition& partition, const ByName<std::set<int>>& topics);

// A group that has members is never reset.
std::optional<Error> offset_reset_refusal(const ConsumerGroup& group);

// The partitions to reset, each with its target. Fails if there are none. For a whole topic that is
// not in `partition_counts`, it takes the partitions that the group has offsets for.
Result<OffsetTargets> offset_reset_targets(const OffsetResetRequest& request,
                                           const ConsumerGroup& group,
                                           const ByName<int>& partition_counts);

// The new offsets. One that would lie outside its log is moved to the nearer end, with a warning.
// `logs` is empty if no broker could be asked, and then only absolute offsets and shifts work.
Result<GroupOffsets> plan_offset_reset(const OffsetTargets& targets, const GroupOffsets& committed,
                                       const LogRanges& logs, std::vector<std::string>& warnings);

// The numbers of the file's lines that are for other groups or topics than those chosen.
std::vector<std::string> unused_lines(const OffsetResetRequest& request,
                                      const std::set<std::string>& groups);

}  // namespace topickeeper

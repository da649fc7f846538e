#pragma once

#include <string_view>

#include "cluster/groups.h"

// The arithmetic of resetting a group's offsets, and the files that hold them. All pure.
namespace topickeeper {

struct OffsetTarget {
  enum class Kind { earliest, latest, time, offset, shift };

  Kind kind = Kind::offset;
  int64_t amount = 0;  // milliseconds since 1970, an offset, or a number of records
};

struct LogRange {
  int64_t start = 0;
  int64_t end = 0;
};

struct OffsetFacts {
  std::optional<int64_t> committed{};
  std::optional<LogRange> log{};
  std::optional<int64_t> at_time{};  // the first record from the target's time on, if there is one
};

struct NewOffset {
  int64_t offset = 0;
  bool clamped = false;  // the target lay outside the log
};

Result<NewOffset> new_offset(const OffsetTarget& target, const OffsetFacts& facts);

// YYYY-MM-DDTHH:mm:SS[.sss][Z|+HH[:MM]] as milliseconds since 1970. With no zone it is UTC.
Result<int64_t> parse_datetime(std::string_view text);

struct SavedOffset {
  std::string group{};  // empty if the line names none
  bool in_zookeeper = false;
  TopicPartition where{};
  int64_t offset = 0;
};

// Lines of [GROUP,]TOPIC,PARTITION,OFFSET or /consumers/GROUP/offsets/TOPIC/PARTITION:OFFSET.
// An error starts with the line's number.
Result<std::vector<SavedOffset>> parse_offset_file(std::string_view text);

// The group's offsets as lines of that file.
std::string to_offset_file(const ConsumerGroup& group, bool name_group);

}  // namespace topickeeper

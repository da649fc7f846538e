#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/groups.h"

// The files of `groups --export` and `--from-file`. Each line is [GROUP,]TOPIC,PARTITION,OFFSET or
// /consumers/GROUP/offsets/TOPIC/PARTITION:OFFSET.
namespace topickeeper {

struct SavedOffset {
  std::string group{};  // empty if the line names none
  bool in_zookeeper = false;
  TopicPartition partition{};
  int64_t offset = 0;
  int line = 0;
};

// An error message starts with the line number.
Result<std::vector<SavedOffset>> parse_offset_file(std::string_view bytes);

// Fails if the file holds no offsets.
Result<std::vector<SavedOffset>> load_offset_file(const std::string& path);

enum class GroupColumn { omit, include };

std::string to_offset_file(const ConsumerGroup& group, GroupColumn column);

}  // namespace topickeeper

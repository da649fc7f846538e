#pragma once

#include <algorithm>

#include "kafka/wire/messages/common.h"

// The messages about reassignments, leader elections and log directories.
namespace topickeeper::kafka::wire {

// A null target cancels the move.
struct AlterPartitionReassignments {
  static constexpr Api api{"AlterPartitionReassignments", 45, 0, 0, 0, "2.4"};

  struct Partition {
    int32_t index = 0;
    std::optional<std::vector<int32_t>> target{};
    void fields(Codec& c) { c(index, target); }
  };

  using Response = StatusResponseOf<PartitionStatuses>;

  int32_t timeout_ms = 0;
  std::vector<TopicOf<Partition>> topics{};
  void fields(Codec& c) { c(timeout_ms, topics); }
};

struct ListPartitionReassignments {
  static constexpr Api api{"ListPartitionReassignments", 46, 0, 0, 0, "2.4"};

  struct Partition {
    int32_t index = 0;
    std::vector<int32_t> replicas{};
    std::vector<int32_t> adding{};
    std::vector<int32_t> removing{};
    void fields(Codec& c) { c(index, replicas, adding, removing); }
  };

  using Response = StatusResponseOf<TopicOf<Partition>>;

  int32_t timeout_ms = 0;
  std::optional<std::vector<TopicPartitions>> topics{};
  void fields(Codec& c) { c(timeout_ms, topics); }
};

// The election type is always 0 (preferred), because an unclean election can lose data.
struct ElectLeaders {
  static constexpr Api api{"ElectLeaders", 43, 1, 2, 2, "2.4"};

  struct Response {
    Status status{};
    std::vector<PartitionStatuses> results{};
    void fields(Codec& c) { c(c.throttle_ms, status.code, results); }
  };

  std::vector<TopicPartitions> topics{};
  int32_t timeout_ms = 0;
  void fields(Codec& c) { c(unused<int8_t>, topics, timeout_ms); }
};

struct DescribeLogDirs {
  static constexpr Api api{"DescribeLogDirs", 35, 0, 5, 2, "1.0"};
  static constexpr int16_t first_with_cordons = 5;

  struct Partition {
    int32_t index = 0;
    int64_t bytes = 0;
    bool future = false;
    void fields(Codec& c) { c(index, bytes, unused<int64_t>, future); }
  };

  using Topic = TopicOf<Partition>;

  struct LogDir {
    Status status{};
    std::string path{};
    std::vector<Topic> topics{};
    int64_t total_bytes = -1;  // this and the next describe the directory's volume
    int64_t usable_bytes = -1;
    bool cordoned = false;
    void fields(Codec& c) {
      c(status.code, path, topics);
      c.since(4, total_bytes, usable_bytes);
      c.since(first_with_cordons, cordoned);
    }
  };

  struct Response {
    Status status{};
    std::vector<LogDir> dirs{};
    void fields(Codec& c) {
      c(c.throttle_ms);
      c.since(3, status.code);
      c(dirs);
    }

    // A directory that has failed takes no new replica either.
    bool is_cordoned() const {
      const auto is_usable = [](const LogDir& dir) { return dir.status.ok() && !dir.cordoned; };
      return std::ranges::any_of(dirs, &LogDir::cordoned) && std::ranges::none_of(dirs, is_usable);
    }
  };

  std::optional<std::vector<TopicPartitions>> topics{std::in_place};  // null means all
  void fields(Codec& c) { c(topics); }
};

}  // namespace topickeeper::kafka::wire

#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

struct FindCoordinator {
  static constexpr Api api{"FindCoordinator", 10, 0, 3, 3, "0.9"};

  struct Response {
    Status status{};
    int32_t broker = -1;
    std::string host{};
    int32_t port = 0;
    void fields(Codec& c) {
      c.since(1, c.throttle_ms);
      c(status.code);
      c.since(1, status.message);
      c(broker, host, port);
    }
  };

  std::string group{};
  void fields(Codec& c) {
    c(group);
    c.since(1, unused<int8_t>);
  }
};

struct OffsetFetch {
  static constexpr Api api{"OffsetFetch", 9, 2, 7, 6, "0.10.2"};

  struct Partition {
    int32_t index = 0;
    int64_t offset = -1;
    Status status{};
    void fields(Codec& c) {
      c(index, offset);
      c.since(5, unused<int32_t>);
      c(unused<std::string>, status.code);
    }
  };

  struct Response {
    std::vector<TopicOf<Partition>> topics{};
    Status status{};
    void fields(Codec& c) {
      c.since(3, c.throttle_ms);
      c(topics, status.code);
    }
  };

  std::string group{};
  std::optional<std::vector<TopicPartitions>> topics{};  // null for all
  bool require_stable = false;
  void fields(Codec& c) {
    c(group, topics);
    c.since(7, require_stable);
  }
};

// Commits without a member id. The coordinator accepts that only while the group is empty.
struct OffsetCommit {
  static constexpr Api api{"OffsetCommit", 8, 2, 8, 8, "0.9"};

  struct Partition {
    int32_t index = 0;
    int64_t offset = 0;
    int32_t leader_epoch = -1;
    void fields(Codec& c) {
      c(index, offset);
      c.since(6, leader_epoch);
      c(unused<std::string>);
    }
  };

  struct PartitionResult {
    int32_t index = 0;
    Status status{};
    void fields(Codec& c) { c(index, status.code); }
  };

  using Response = ResponseOf<TopicOf<PartitionResult>, 3>;

  std::string group{};
  int32_t generation = -1;
  int64_t retention_ms = -1;
  std::vector<TopicOf<Partition>> topics{};
  void fields(Codec& c) {
    c(group, generation, unused<std::string>);
    c.since(7, unused<std::optional<std::string>>);
    c.between(2, 4, retention_ms);
    c(topics);
  }
};

struct DeleteGroups {
  static constexpr Api api{"DeleteGroups", 42, 0, 2, 2, "1.1"};

  struct GroupResult {
    Status status{};
    void fields(Codec& c) { c(unused<std::string>, status.code); }
  };

  using Response = ResponseOf<GroupResult>;

  std::vector<std::string> groups{};
  void fields(Codec& c) { c(groups); }
};

struct OffsetDelete {
  static constexpr Api api{"OffsetDelete", 47, 0, 0, never, "2.4"};

  struct Response {
    Status status{};
    std::vector<TopicOf<OffsetCommit::PartitionResult>> results{};
    void fields(Codec& c) { c(status.code, c.throttle_ms, results); }
  };

  std::string group{};
  std::vector<TopicPartitions> topics{};
  void fields(Codec& c) { c(group, topics); }
};

}  // namespace topickeeper::kafka::wire

#pragma once

#include "kafka/wire/group_messages.h"

// The messages about one consumer group: its coordinator, its members and its offsets.
namespace topickeeper::kafka::wire {

namespace code {
inline constexpr int16_t unknown_member = 25;
inline constexpr int16_t group_not_found = 69;
}  // namespace code

struct FindCoordinator {
  static constexpr Api api{"FindCoordinator", 10, 1, 3, 3};

  struct Response {
    Status status{};
    int32_t broker = -1;
    std::string host{};
    int32_t port = 0;
    void fields(Codec& c) {
      c.throttle_time();
      c(status.code, status.message, broker, host, port);
    }
  };

  std::string group{};
  void fields(Codec& c) {
    c(group);
    c.unused<int8_t>();
  }
};

// Always asks for every topic.
struct OffsetFetch {
  static constexpr Api api{"OffsetFetch", 9, 3, 6, 6};

  struct Partition {
    int32_t index = 0;
    int64_t offset = -1;
    Status status{};
    void fields(Codec& c) {
      c(index, offset);
      c.unused<int32_t>(5);
      c.unused<std::string>();
      c(status.code);
    }
  };

  struct Topic {
    std::string name{};
    std::vector<Partition> partitions{};
    void fields(Codec& c) { c(name, partitions); }
  };

  struct Response {
    std::vector<Topic> topics{};
    Status status{};
    void fields(Codec& c) {
      c.throttle_time();
      c(topics, status.code);
    }
  };

  std::string group{};
  void fields(Codec& c) {
    c(group);
    c.unused<std::optional<std::vector<TopicPartitions>>>();
  }
};

// As no member of the group, which the coordinator accepts only while it has none.
struct OffsetCommit {
  static constexpr Api api{"OffsetCommit", 8, 3, 8, 8};

  struct Partition {
    int32_t index = 0;
    int64_t offset = 0;
    int32_t leader_epoch = -1;
    void fields(Codec& c) {
      c(index, offset);
      c.since(6, leader_epoch);
      c.unused<std::string>();
    }
  };

  struct Topic {
    std::string name{};
    std::vector<Partition> partitions{};
    void fields(Codec& c) { c(name, partitions); }
  };

  struct Stored {
    int32_t index = 0;
    Status status{};
    void fields(Codec& c) { c(index, status.code); }
  };

  struct StoredTopic {
    std::string name{};
    std::vector<Stored> partitions{};
    void fields(Codec& c) { c(name, partitions); }
  };

  struct Response {
    std::vector<StoredTopic> topics{};
    void fields(Codec& c) {
      c.throttle_time();
      c(topics);
    }
  };

  std::string group{};
  int32_t generation = -1;
  int64_t retention_ms = -1;
  std::vector<Topic> topics{};
  void fields(Codec& c) {
    c(group, generation);
    c.unused<std::string>();
    c.unused<std::optional<std::string>>(7);
    c.between(2, 4, retention_ms);
    c(topics);
  }
};

// DescribeGroups, read for who the members are.
struct ClassicMembers : DescribeGroups {
  struct Member {
    std::string id{};
    std::string client_id{};
    std::string host{};
    Bytes assignment{};
    void fields(Codec& c) {
      c(id);
      c.unused<std::string>(4);
      c(client_id, host);
      c.unused<Bytes>();
      c(assignment);
    }
  };

  struct Group {
    Status status{};
    std::string state{};
    std::string protocol_type{};
    std::string assignor{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code);
      c.unused<std::string>();
      c(state, protocol_type, assignor, members);
      c.unused<int32_t>(3);
    }
  };

  struct Response {
    std::vector<Group> groups{};
    void fields(Codec& c) {
      c.throttle_time();
      c(groups);
    }
  };
};

// ConsumerGroupDescribe, read for the same.
struct ConsumerMembers : ConsumerGroupDescribe {
  struct Topic {
    std::string name{};
    std::vector<int32_t> partitions{};
    void fields(Codec& c) {
      c.unused<Uuid>();
      c(name, partitions);
    }
  };

  struct Assigned {
    std::vector<Topic> topics{};
    void fields(Codec& c) { c(topics); }
  };

  struct Member {
    std::string id{};
    std::string client_id{};
    std::string host{};
    Assigned current{};
    void fields(Codec& c) {
      c(id);
      c.unused<std::string, std::string, int32_t>();
      c(client_id, host);
      c.unused<std::vector<std::string>, std::string>();
      c(current);
      c.unused<Assigned>();
      c.unused<int8_t>(1);
    }
  };

  struct Group {
    Status status{};
    std::string state{};
    std::string assignor{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code, status.message);
      c.unused<std::string>();
      c(state);
      c.unused<int32_t, int32_t>();
      c(assignor, members);
      c.unused<int32_t>();
    }
  };

  struct Response {
    std::vector<Group> groups{};
    void fields(Codec& c) {
      c.throttle_time();
      c(groups);
    }
  };
};

}  // namespace topickeeper::kafka::wire

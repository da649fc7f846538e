#pragma once

#include "kafka/wire/codec.h"
#include "kafka/wire/status.h"

// The shapes that many messages share.
namespace topickeeper::kafka::wire {

template <typename Partition>
struct TopicOf {
  std::string name{};
  std::vector<Partition> partitions{};
  void fields(Codec& c) { c(name, partitions); }
};

template <typename Topic>
struct TopicsReply {
  std::vector<Topic> topics{};
  void fields(Codec& c) {
    c.throttle_time();
    c(topics);
  }
};

template <typename Group>
struct GroupsReply {
  std::vector<Group> groups{};
  void fields(Codec& c) {
    c.throttle_time();
    c(groups);
  }
};

template <typename Resource>
struct ResourcesReply {
  std::vector<Resource> resources{};
  void fields(Codec& c) {
    c.throttle_time();
    c(resources);
  }
};

struct PartitionStatus {
  int32_t index = 0;
  Status status{};
  void fields(Codec& c) { c(index, status.code, status.message); }
};

using TopicPartitions = TopicOf<int32_t>;
using PartitionStatuses = TopicOf<PartitionStatus>;

}  // namespace topickeeper::kafka::wire

#pragma once

#include "kafka/wire/codec.h"
#include "kafka/wire/status.h"

namespace topickeeper::kafka::wire {

template <typename Partition>
struct TopicOf {
  std::string name{};
  std::vector<Partition> partitions{};
  void fields(Codec& c) { c(name, partitions); }
};

// Adds a partition to a request's topics. Add all the partitions of one topic consecutively.
template <typename Partition>
void add_partition(std::vector<TopicOf<Partition>>& topics, const std::string& topic,
                   Partition partition) {
  if (topics.empty() || topics.back().name != topic) topics.push_back({topic});
  topics.back().partitions.push_back(std::move(partition));
}

// A response with one result for each item of the request, and no error code of its own.
template <typename Item, int FirstWithThrottle = 0>
struct ResponseOf {
  std::vector<Item> results{};
  void fields(Codec& c) {
    c.since(FirstWithThrottle, c.throttle_ms);
    c(results);
  }
};

// The same, with an error code and message for the whole request.
template <typename Item>
struct StatusResponseOf {
  Status status{};
  std::vector<Item> results{};
  void fields(Codec& c) { c(c.throttle_ms, status.code, status.message, results); }
};

// A struct of which we need no field.
template <typename... Types>
struct UnusedStruct {
  static void fields(Codec& c) { c(unused<Types...>); }
};

struct PartitionStatus {
  int32_t index = 0;
  Status status{};
  void fields(Codec& c) { c(index, status.code, status.message); }
};

using TopicPartitions = TopicOf<int32_t>;
using PartitionStatuses = TopicOf<PartitionStatus>;

}  // namespace topickeeper::kafka::wire

#pragma once

#include "kafka/wire/messages/groups.h"

namespace topickeeper::kafka::wire {

// From Kafka 4.1. Describes groups that use the Kafka Streams rebalance protocol.
struct StreamsGroupDescribe : GroupDescribeRequest {
  static constexpr Api api{"StreamsGroupDescribe", 89, 0, 0, 0, "4.1"};

  using KeyValue = UnusedStruct<std::string, std::string>;

  struct InternalTopic {
    std::string name{};
    void fields(Codec& c) { c(name, unused<int32_t, int16_t, std::vector<KeyValue>>); }
  };

  struct Subtopology {
    std::vector<std::string> sources{};
    std::vector<InternalTopic> changelogs{};
    std::vector<InternalTopic> repartition_sources{};
    void fields(Codec& c) {
      c(unused<std::string>, sources);
      c(unused<std::vector<std::string>>, changelogs, repartition_sources);
    }
  };

  // It has no subtopologies until the group has resolved its topics.
  struct Topology {
    std::vector<Subtopology> subtopologies{};
    void fields(Codec& c) { c(unused<int32_t>, subtopologies); }
  };

  using Endpoint = UnusedStruct<std::string, uint16_t>;
  using TaskOffset = UnusedStruct<std::string, int32_t, int64_t>;

  // Active, standby and warm-up tasks, each a subtopology with partitions.
  using TaskList = std::vector<TopicPartitions>;
  using Tasks = UnusedStruct<TaskList, TaskList, TaskList>;

  struct Member {
    static void fields(Codec& c) {
      c(unused<std::string, int32_t, std::string, std::string, std::string, std::string>);
      c(unused<int32_t, std::string, Nullable<Endpoint>, std::vector<KeyValue>>);
      c(unused<std::vector<TaskOffset>, std::vector<TaskOffset>, Tasks, Tasks, bool>);
    }
  };

  struct Group {
    Status status{};
    std::string name{};
    Nullable<Topology> topology{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code, status.message, name, unused<std::string, int32_t, int32_t>);
      c(topology, members, unused<int32_t>);
    }
  };

  using Response = ResponseOf<Group>;
};

}  // namespace topickeeper::kafka::wire

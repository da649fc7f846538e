#pragma once

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

struct ListGroups {
  static constexpr Api api{"ListGroups", 16, 0, 5, 3, "0.9"};

  struct Group {
    std::string name{};
    std::string protocol_type{};
    std::string state{};
    std::string type{};
    void fields(Codec& c) {
      c(name, protocol_type);
      c.since(4, state);
      c.since(5, type);
    }
  };

  struct Response {
    Status status{};
    std::vector<Group> groups{};
    void fields(Codec& c) {
      c.since(1, c.throttle_ms);
      c(status.code, groups);
    }
  };

  static void fields(Codec& c) {
    c.since(4, unused<std::vector<std::string>>);
    c.since(5, unused<std::vector<std::string>>);
  }
};

struct DescribeGroups {
  static constexpr Api api{"DescribeGroups", 15, 0, 5, 5, "0.9"};

  struct Member {
    std::string id{};
    std::string client_id{};
    std::string host{};
    Bytes subscription{};
    Bytes assignment{};
    void fields(Codec& c) {
      c(id);
      c.since(4, unused<std::string>);
      c(client_id, host, subscription, assignment);
    }
  };

  struct Group {
    Status status{};
    std::string name{};
    std::string state{};
    std::string protocol_type{};
    std::string assignor{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code, name, state, protocol_type, assignor, members);
      c.since(3, unused<int32_t>);
    }
  };

  using Response = ResponseOf<Group, 1>;

  std::vector<std::string> groups{};
  void fields(Codec& c) {
    c(groups);
    c.since(3, unused<bool>);
  }
};

// The first fields of a classic consumer's subscription or assignment, which are the same in every
// version.
template <typename Topic>
struct ConsumerProtocolTopics {
  std::vector<Topic> topics{};
  void fields(Codec& c) { c(unused<int16_t>, topics); }
};

using ConsumerProtocolSubscription = ConsumerProtocolTopics<std::string>;
using ConsumerProtocolAssignment = ConsumerProtocolTopics<TopicPartitions>;

// The request body of ConsumerGroupDescribe, ShareGroupDescribe and StreamsGroupDescribe.
struct GroupDescribeRequest {
  std::vector<std::string> groups{};
  void fields(Codec& c) {
    c(groups);
    c(unused<bool>);  // include_authorized_operations
  }
};

struct ConsumerGroupDescribe : GroupDescribeRequest {
  static constexpr Api api{"ConsumerGroupDescribe", 69, 0, 1, 0, "3.7"};

  struct Topic {
    std::string name{};
    std::vector<int32_t> partitions{};
    void fields(Codec& c) { c(unused<Uuid>, name, partitions); }
  };

  struct Assignment {
    std::vector<Topic> topics{};
    void fields(Codec& c) { c(topics); }
  };

  struct Member {
    std::string id{};
    std::string client_id{};
    std::string host{};
    std::vector<std::string> subscribed{};
    Assignment current{};
    Assignment target{};
    void fields(Codec& c) {
      c(id, unused<std::string, std::string, int32_t>);
      c(client_id, host, subscribed, unused<std::string>);
      c(current, target);
      c.since(1, unused<int8_t>);
    }
  };

  struct Group {
    Status status{};
    std::string name{};
    std::string state{};
    std::string assignor{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code, status.message, name, state, unused<int32_t, int32_t>);
      c(assignor, members, unused<int32_t>);
    }
  };

  using Response = ResponseOf<Group>;
};

// From Kafka 4.1.
struct ShareGroupDescribe : GroupDescribeRequest {
  static constexpr Api api{"ShareGroupDescribe", 77, 1, 1, 0, "4.1"};

  struct Member {
    std::vector<std::string> subscribed{};
    ConsumerGroupDescribe::Assignment current{};
    void fields(Codec& c) {
      c(unused<std::string, std::string, int32_t, std::string, std::string>, subscribed, current);
    }
  };

  struct Group {
    Status status{};
    std::string name{};
    std::vector<Member> members{};
    void fields(Codec& c) {
      c(status.code, status.message, name, unused<std::string, int32_t, int32_t, std::string>);
      c(members, unused<int32_t>);
    }
  };

  using Response = ResponseOf<Group>;
};

}  // namespace topickeeper::kafka::wire

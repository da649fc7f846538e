#pragma once

#include <span>

#include "kafka/wire/messages/common.h"

namespace topickeeper::kafka::wire {

// Null `topics` asks for all topics. Before version 4, naming a topic may create it, so such a
// request asks for all topics instead, and its response has more than was asked for.
struct Metadata {
  static constexpr Api api{"Metadata", 3, 2, 12, 9, "0.10.1"};

  struct RequestedTopic {
    std::string name{};
    void fields(Codec& c) {
      c.since(10, unused<Uuid>);
      c(name);
    }
  };

  struct Broker {
    int32_t id = 0;
    std::string host{};
    int32_t port = 0;
    std::string rack{};
    void fields(Codec& c) { c(id, host, port, rack); }
  };

  struct Partition {
    Status status{};
    int32_t index = 0;
    int32_t leader = 0;
    std::vector<int32_t> replicas{};
    std::vector<int32_t> in_sync{};
    void fields(Codec& c) {
      c(status.code, index, leader);
      c.since(7, unused<int32_t>);
      c(replicas, in_sync);
      c.since(5, unused<std::vector<int32_t>>);
    }
  };

  struct Topic {
    Status status{};
    std::string name{};
    Uuid id{};
    std::vector<Partition> partitions{};
    void fields(Codec& c) {
      c(status.code, name);
      c.since(10, id);
      c(unused<bool>, partitions);
      c.since(8, unused<int32_t>);
    }
  };

  struct Response {
    std::vector<Broker> brokers{};
    std::string cluster_id{};
    int32_t controller = -1;
    std::vector<Topic> topics{};
    void fields(Codec& c) {
      c.since(3, c.throttle_ms);
      c(brokers, cluster_id, controller, topics);
      c.between(8, 10, unused<int32_t>);
    }
  };

  // With no names, this asks only for the brokers.
  static Metadata for_topics(std::span<const std::string> names) {
    std::vector<RequestedTopic> requested;
    requested.reserve(names.size());
    for (const std::string& name : names) requested.push_back({name});
    return {std::move(requested)};
  }

  std::optional<std::vector<RequestedTopic>> topics{};
  void fields(Codec& c) {
    decltype(topics) all_or_none;
    if (topics && topics->empty()) all_or_none.emplace();
    c.between(0, 3, all_or_none);
    c.since(4, topics, unused<bool>);  // allow_auto_topic_creation
    c.between(8, 10, unused<bool>);
    c.since(8, unused<bool>);
  }
};

struct DescribeCluster {
  static constexpr Api api{"DescribeCluster", 60, 0, 2, 0, "2.8"};

  struct Broker {
    int32_t id = 0;
    std::string rack{};
    void fields(Codec& c) {
      c(id, unused<std::string, int32_t>, rack);
      c.since(2, unused<bool>);
    }
  };

  struct Response {
    Status status{};
    std::vector<Broker> brokers{};
    int32_t operations = 0;
    void fields(Codec& c) {
      c(c.throttle_ms, status.code, status.message);
      c.since(1, unused<int8_t>);
      c(unused<std::string, int32_t>, brokers, operations);
    }
  };

  bool include_operations = true;
  bool include_fenced_brokers = false;  // has no effect before Kafka 4.0
  void fields(Codec& c) {
    int8_t broker_endpoints = 1;
    c(include_operations);
    c.since(1, broker_endpoints);
    c.since(2, include_fenced_brokers);
  }
};

// A count of -1 asks for the broker's default. Both counts must be -1 if there is an assignment.
struct CreateTopics {
  static constexpr Api api{"CreateTopics", 19, 2, 7, 5, "0.11"};
  static constexpr int16_t first_with_defaults = 4;

  struct Assignment {
    int32_t partition = 0;
    std::vector<int32_t> replicas{};
    void fields(Codec& c) { c(partition, replicas); }
  };

  struct Config {
    std::string key{};
    std::string value{};
    void fields(Codec& c) { c(key, value); }
  };

  struct Topic {
    std::string name{};
    int32_t partitions = -1;
    int16_t replication_factor = -1;
    std::vector<Assignment> assignment{};
    std::vector<Config> configs{};
    void fields(Codec& c) { c(name, partitions, replication_factor, assignment, configs); }
  };

  using ResultingConfig = UnusedStruct<std::string, std::string, bool, int8_t, bool>;

  struct TopicResult {
    std::string name{};
    Status status{};
    void fields(Codec& c) {
      c(name);
      c.since(7, unused<Uuid>);
      c(status.code, status.message);
      c.since(5, unused<int32_t, int16_t, std::vector<ResultingConfig>>);
    }
  };

  using Response = ResponseOf<TopicResult>;

  std::vector<Topic> topics{};
  int32_t timeout_ms = 0;
  bool validate_only = false;
  void fields(Codec& c) { c(topics, timeout_ms, validate_only); }
};

struct CreatePartitions {
  static constexpr Api api{"CreatePartitions", 37, 0, 3, 2, "1.0"};

  struct Assignment {
    std::vector<int32_t> replicas{};
    void fields(Codec& c) { c(replicas); }
  };

  struct Topic {
    std::string name{};
    int32_t total = 0;
    std::optional<std::vector<Assignment>> added{};
    void fields(Codec& c) { c(name, total, added); }
  };

  struct TopicResult {
    std::string name{};
    Status status{};
    void fields(Codec& c) { c(name, status.code, status.message); }
  };

  using Response = ResponseOf<TopicResult>;

  std::vector<Topic> topics{};
  int32_t timeout_ms = 0;
  bool validate_only = false;
  void fields(Codec& c) { c(topics, timeout_ms, validate_only); }
};

// A topic is given by its name or by its id, never both.
struct DeleteTopics {
  static constexpr Api api{"DeleteTopics", 20, 1, 6, 4, "0.11"};

  struct Topic {
    std::optional<std::string> name{};
    Uuid id{};
    void fields(Codec& c) { c(name, id); }
  };

  struct TopicResult {
    std::string name{};
    Uuid id{};
    Status status{};
    void fields(Codec& c) {
      c(name);
      c.since(6, id);
      c(status.code);
      c.since(5, status.message);
    }
  };

  using Response = ResponseOf<TopicResult>;

  std::vector<Topic> topics{};
  std::vector<std::string> names{};
  int32_t timeout_ms = 0;
  void fields(Codec& c) {
    c.since(6, topics);
    c.between(0, 5, names);
    c(timeout_ms);
  }
};

}  // namespace topickeeper::kafka::wire

#pragma once

#include "kafka/wire/messages/common.h"

// The messages about configs. We never use AlterConfigs, because it removes every key that the
// request leaves out.
namespace topickeeper::kafka::wire {

enum class ConfigResource : int8_t { unknown = 0, topic = 2, broker = 4 };

enum class ConfigSource : int8_t {
  unknown = 0,
  dynamic_topic = 1,
  dynamic_broker = 2,
  dynamic_default_broker = 3,
  static_broker = 4,
  default_config = 5,
};

// Null `keys` asks for all keys. The value of a sensitive config is returned as null.
struct DescribeConfigs {
  static constexpr Api api{"DescribeConfigs", 32, 1, 4, 4, "1.1"};

  struct Resource {
    ConfigResource type{};
    std::string name{};
    std::optional<std::vector<std::string>> keys{};
    void fields(Codec& c) { c(type, name, keys); }
  };

  struct Synonym {
    std::string key{};
    std::optional<std::string> value{};
    ConfigSource source{};
    void fields(Codec& c) { c(key, value, source); }
  };

  struct Entry {
    std::string key{};
    std::optional<std::string> value{};
    ConfigSource source{};
    std::vector<Synonym> synonyms{};
    bool sensitive = false;
    void fields(Codec& c) {
      c(key, value, unused<bool>, source, sensitive, synonyms);
      c.since(3, unused<int8_t, std::string>);
    }
  };

  struct ResourceResult {
    Status status{};
    ConfigResource type{};
    std::string name{};
    std::vector<Entry> entries{};
    void fields(Codec& c) { c(status.code, status.message, type, name, entries); }
  };

  using Response = ResponseOf<ResourceResult>;

  std::vector<Resource> resources{};
  bool include_synonyms = false;
  void fields(Codec& c) {
    c(resources, include_synonyms);
    c.since(3, unused<bool>);
  }
};

// DescribeConfigs for topics, keeping only their overrides. Brokers return every key of every
// topic, which would take hundreds of megabytes on a large cluster.
struct DescribeTopicOverrides : DescribeConfigs {
  struct TopicResult : ResourceResult {
    void fields(Codec& c) {
      ResourceResult::fields(c);
      std::erase_if(entries,
                    [](const Entry& entry) { return entry.source != ConfigSource::dynamic_topic; });
      entries.shrink_to_fit();
    }
  };

  using Response = ResponseOf<TopicResult>;
};

struct IncrementalAlterConfigs {
  static constexpr Api api{"IncrementalAlterConfigs", 44, 0, 1, 1, "2.3"};

  static constexpr int8_t set = 0;
  static constexpr int8_t remove = 1;

  struct Change {
    std::string key{};
    int8_t operation = set;
    std::optional<std::string> value{};
    void fields(Codec& c) { c(key, operation, value); }
  };

  struct Resource {
    ConfigResource type{};
    std::string name{};
    std::vector<Change> changes{};
    void fields(Codec& c) { c(type, name, changes); }
  };

  struct ResourceResult {
    Status status{};
    ConfigResource type{};
    std::string name{};
    void fields(Codec& c) { c(status.code, status.message, type, name); }
  };

  using Response = ResponseOf<ResourceResult>;

  std::vector<Resource> resources{};
  bool validate_only = false;
  void fields(Codec& c) { c(resources, validate_only); }
};

}  // namespace topickeeper::kafka::wire

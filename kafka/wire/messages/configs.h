#pragma once

#include "kafka/wire/messages/common.h"

// The messages about configs. AlterConfigs is left out because it drops the keys it is not given.
namespace topickeeper::kafka::wire {

inline constexpr int8_t topic_resource = 2;
inline constexpr int8_t broker_resource = 4;

// Where a value comes from.
inline constexpr int8_t topic_override = 1;
inline constexpr int8_t broker_override = 2;
inline constexpr int8_t cluster_default = 3;

// Null `keys` means all. A secret's value is null.
struct DescribeConfigs {
  static constexpr Api api{"DescribeConfigs", 32, 1, 4, 4};

  struct Resource {
    int8_t type = 0;
    std::string name{};
    std::optional<std::vector<std::string>> keys{};
    void fields(Codec& c) { c(type, name, keys); }
  };

  struct Synonym {
    std::string key{};
    std::optional<std::string> value{};
    int8_t source = 0;
    void fields(Codec& c) { c(key, value, source); }
  };

  struct Entry {
    std::string key{};
    std::optional<std::string> value{};
    int8_t source = 0;
    std::vector<Synonym> synonyms{};
    bool sensitive = false;
    void fields(Codec& c) {
      c(key, value);
      c.unused<bool>();
      c(source, sensitive, synonyms);
      c.unused<int8_t, std::string>(3);
    }
  };

  struct Described {
    Status status{};
    int8_t type = 0;
    std::string name{};
    std::vector<Entry> entries{};
    void fields(Codec& c) { c(status.code, status.message, type, name, entries); }
  };

  using Response = ResourcesReply<Described>;

  std::vector<Resource> resources{};
  bool with_synonyms = false;
  void fields(Codec& c) {
    c(resources, with_synonyms);
    c.unused<bool>(3);
  }
};

// The same request. Brokers answer with every key of every topic, and few of those are overrides.
struct DescribeTopicOverrides : DescribeConfigs {
  struct Glimpse {
    int8_t source = 0;
    bool wanted() const { return source == topic_override; }
    void fields(Codec& c) {
      c.unused<std::string, std::string, bool>();
      c(source);
      c.unused<bool, std::vector<Synonym>>();
      c.unused<int8_t, std::string>(3);
    }
  };

  struct Overridden : Described {
    void fields(Codec& c) {
      c(status.code, status.message, type, name);
      c.filtered<Glimpse>(entries);
    }
  };

  using Response = ResourcesReply<Overridden>;
};

struct IncrementalAlterConfigs {
  static constexpr Api api{"IncrementalAlterConfigs", 44, 0, 1, 1};

  static constexpr int8_t set = 0;
  static constexpr int8_t remove = 1;

  struct Change {
    std::string key{};
    int8_t operation = set;
    std::optional<std::string> value{};
    void fields(Codec& c) { c(key, operation, value); }
  };

  struct Resource {
    int8_t type = 0;
    std::string name{};
    std::vector<Change> changes{};
    void fields(Codec& c) { c(type, name, changes); }
  };

  struct Altered {
    Status status{};
    int8_t type = 0;
    std::string name{};
    void fields(Codec& c) { c(status.code, status.message, type, name); }
  };

  using Response = ResourcesReply<Altered>;

  std::vector<Resource> resources{};
  bool validate_only = false;
  void fields(Codec& c) { c(resources, validate_only); }
};

}  // namespace topickeeper::kafka::wire

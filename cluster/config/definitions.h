#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>

#include "cluster/config/catalogue.h"

// The rows behind catalogue.h and entity_catalogue.h.
namespace topickeeper::catalogue {

enum class Type { boolean, number, duration, size, ratio, rate, choice, choices, format, replicas };

inline constexpr KafkaVersion oldest_release{0, 10, 0};
inline constexpr KafkaVersion last_zookeeper_release{3, 9, 0};

struct Range {
  int64_t least = std::numeric_limits<int64_t>::min();
  int64_t most = std::numeric_limits<int64_t>::max();
};

struct RaisedMinimum {
  KafkaVersion since;
  int64_t least;
};

struct Definition {
  std::string_view key;
  Type type;
  std::optional<std::string_view> builtin{};
  Range range{};  // the widest of any release
  std::optional<RaisedMinimum> raised{};
  std::string_view choices{};   // separated by spaces
  std::string_view infinite{};  // what "infinite" stands for, if anything
  KafkaVersion since = oldest_release;
  std::optional<KafkaVersion> removed{};
  std::string_view broker_keys{};  // what brokers call it, separated by spaces
  bool internal = false;           // for Kafka's own use
};

std::span<const Definition> definitions();

// Null for an unknown key.
const Definition* find_definition(std::string_view key);

// The same for quotas and for dynamic broker configs.
std::span<const Definition> entity_definitions(ResourceKind kind);
const Definition* find_entity_definition(ResourceKind kind, std::string_view key);

}  // namespace topickeeper::catalogue

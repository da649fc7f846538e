#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/result.h"
#include "cluster/config/catalogue.h"

// The config keys and their values as a broker reads them. catalogue.h and entity_catalogue.h are
// built on these.
namespace topickeeper::catalogue {

enum class Type { boolean, number, duration, size, ratio, rate, choice, choices, format, replicas };

inline constexpr KafkaVersion oldest_release{0, 10, 0};
inline constexpr KafkaVersion last_zookeeper_release{3, 9, 0};

struct Range {
  int64_t min = std::numeric_limits<int64_t>::min();
  int64_t max = std::numeric_limits<int64_t>::max();
};

// A stricter minimum that a later release introduced.
struct RaisedMinimum {
  KafkaVersion since;
  int64_t min;
};

struct Definition {
  std::string_view key;
  Type type;
  std::optional<std::string_view> builtin{};  // Kafka's built-in default
  Range range{};                              // the widest range in any release
  std::optional<RaisedMinimum> raised_min{};
  std::string_view choices{};   // separated by spaces
  std::string_view infinite{};  // what "infinite" stands for, if anything
  KafkaVersion since = oldest_release;
  std::optional<KafkaVersion> removed{};
  std::string_view broker_keys{};  // the broker synonyms, separated by spaces
  bool internal = false;           // for Kafka's own use
};

std::span<const Definition> definitions();

const Definition* find_definition(std::string_view key);

// The same two functions, for quotas and dynamic broker configs.
std::span<const Definition> entity_definitions(ResourceKind kind);
const Definition* find_entity_definition(ResourceKind kind, std::string_view key);

// Returns one spelling for all the values that a broker treats as equal. Fails if no release
// accepts the value.
Result<std::string> canonical_value(const Definition& definition, std::string_view stored);

// Like `canonical_value`, but for a manifest's spelling, which may have units. An error names the
// key.
Result<std::string> normalise_value(const Definition& definition, std::string_view written);

// The release that a message.format.version such as "2.8-IV1" names, if there is one.
std::optional<KafkaVersion> message_format_release(std::string_view value);

}  // namespace topickeeper::catalogue

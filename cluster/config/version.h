#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

struct KafkaVersion {
  int major = 0;
  int minor = 0;
  int patch = 0;

  auto operator<=>(const KafkaVersion&) const = default;
};

// Parses "2.8", "3.9.1" or "0.10.2".
Result<KafkaVersion> parse_kafka_version(std::string_view text);
std::string to_string(const KafkaVersion& version);

// What can be inferred about the brokers' release. Kafka does not report it directly.
struct ReleaseBounds {
  std::optional<KafkaVersion> at_least{};  // holds for every live broker
  std::optional<KafkaVersion> at_most{};   // holds for the oldest live broker
};

}  // namespace topickeeper

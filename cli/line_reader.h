#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "kafka/console/console.h"

namespace topickeeper {

// Turns a line into a record, as the LineMessageReader of Kafka's console producer does.
struct LineReader {
  bool parses_key = false;
  bool parses_headers = false;
  bool ignores_errors = false;  // a line without a separator then has no key, or no headers
  std::string key_separator = "\t";
  std::string headers_delimiter = "\t";
  std::string headers_separator = ",";
  std::string headers_key_separator = ":";
  std::optional<std::string> null_marker{};

  // Each property is KEY=VALUE.
  static Result<LineReader> from_properties(std::span<const std::string> properties);

  // The record points into `line`.
  Result<kafka::ConsoleRecord> read(std::string_view line) const;
};

}  // namespace topickeeper

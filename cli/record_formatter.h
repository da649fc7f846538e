#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "kafka/console/console.h"

namespace topickeeper {

// Turns a record into a line, as the DefaultMessageFormatter of Kafka's console consumer does.
struct RecordFormatter {
  bool prints_timestamp = false;
  bool prints_partition = false;
  bool prints_offset = false;
  bool prints_headers = false;
  bool prints_key = false;
  bool prints_value = true;
  std::string key_separator = "\t";
  std::string line_separator = "\n";
  std::string headers_separator = ",";
  std::string null_literal = "null";
  // If set, the field is a big-endian integer of this many bytes.
  std::optional<size_t> key_integer_size{};
  std::optional<size_t> value_integer_size{};

  // Each property is KEY=VALUE.
  static Result<RecordFormatter> from_properties(std::span<const std::string> properties);

  // Fails if a field does not have the size of its integer.
  Result<std::string> format(const kafka::ConsoleRecord& record) const;
};

}  // namespace topickeeper

#include "cli/record_formatter.h"

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "cli/line_properties.h"

namespace topickeeper {
namespace {

// Nothing for a deserializer whose output is the bytes themselves.
Result<std::optional<size_t>> integer_size_for(std::string_view deserializer) {
  constexpr std::string_view package = "org.apache.kafka.common.serialization.";
  constexpr auto sizes = std::to_array<std::pair<std::string_view, std::optional<size_t>>>(
      {{"String", std::nullopt}, {"Short", 2}, {"Integer", 4}, {"Long", 8}});
  if (deserializer.empty()) return std::nullopt;
  for (const auto& [type, size] : sizes) {
    if (deserializer == fmt::format("{}{}Deserializer", package, type)) return size;
  }
  return fail({fmt::format("the deserializer {} is not supported", printable(deserializer)),
               fmt::format("use {}StringDeserializer, or that of Short, Integer or Long; without "
                           "one, the bytes are printed",
                           package)});
}

int64_t big_endian_integer(std::string_view bytes) {
  uint64_t bits = static_cast<signed char>(bytes.front()) < 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) bits = bits << 8U | static_cast<unsigned char>(byte);
  return static_cast<int64_t>(bits);
}

std::string timestamp_field(const kafka::ConsoleRecord& record) {
  if (!record.timestamp) return "NO_TIMESTAMP";
  return fmt::format("{}:{}", record.is_append_time ? "LogAppendTime" : "CreateTime",
                     *record.timestamp);
}

std::string headers_field(const RecordFormatter& formatter, const kafka::ConsoleRecord& record) {
  std::string text;
  for (const auto& [key, value] : record.headers) {
    if (!text.empty()) text += formatter.headers_separator;
    text.append(key).append(":").append(value.value_or(formatter.null_literal));
  }
  return text.empty() ? "NO_HEADERS" : text;
}

}  // namespace

Result<RecordFormatter> RecordFormatter::from_properties(std::span<const std::string> properties) {
  RecordFormatter formatter;
  std::optional<std::string> null_literal;
  std::string key_deserializer;
  std::string value_deserializer;
  const auto set =
      set_line_properties(properties, {{"print.timestamp", &formatter.prints_timestamp},
                                       {"print.partition", &formatter.prints_partition},
                                       {"print.offset", &formatter.prints_offset},
                                       {"print.headers", &formatter.prints_headers},
                                       {"print.key", &formatter.prints_key},
                                       {"print.value", &formatter.prints_value},
                                       {"key.separator", &formatter.key_separator},
                                       {"line.separator", &formatter.line_separator},
                                       {"headers.separator", &formatter.headers_separator},
                                       {"null.literal", &null_literal},
                                       {"key.deserializer", &key_deserializer},
                                       {"value.deserializer", &value_deserializer}});
  if (!set) return fail(set.error());
  if (null_literal) formatter.null_literal = *null_literal;
  const auto key_size = integer_size_for(key_deserializer);
  if (!key_size) return fail(key_size.error());
  const auto value_size = integer_size_for(value_deserializer);
  if (!value_size) return fail(value_size.error());
  formatter.key_integer_size = *key_size;
  formatter.value_integer_size = *value_size;
  return formatter;
}

Result<std::string> RecordFormatter::format(const kafka::ConsoleRecord& record) const {
  std::string line;
  bool has_field = false;
  const auto add = [&](std::string_view field) {
    if (std::exchange(has_field, true)) line += key_separator;
    line += field;
  };
  const auto add_bytes = [&](std::optional<std::string_view> bytes, std::optional<size_t> size) {
    if (!bytes || !size) {
      add(bytes.value_or(null_literal));
      return true;
    }
    if (bytes->size() == *size) add(std::to_string(big_endian_integer(*bytes)));
    return bytes->size() == *size;
  };
  if (prints_timestamp) add(timestamp_field(record));
  if (prints_partition) add(fmt::format("Partition:{}", record.partition));
  if (prints_offset) add(fmt::format("Offset:{}", record.offset));
  if (prints_headers) add(headers_field(*this, record));
  if ((prints_key && !add_bytes(record.key, key_integer_size)) ||
      (prints_value && !add_bytes(record.value, value_integer_size))) {
    return fail("the record at offset {} of partition {} has the wrong size for its deserializer",
                record.offset, record.partition);
  }
  if (has_field) line += line_separator;
  return line;
}

}  // namespace topickeeper

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"

// Kafka's record batch format 2. A broker may compress what we wrote uncompressed.
namespace topickeeper::kafka::wire {

struct Record {
  std::optional<std::string> key{};
  std::optional<std::string> value{};  // nothing: a tombstone
  int64_t offset = 0;                  // of one that was read

  bool operator==(const Record&) const = default;
};

struct Batches {
  std::vector<Record> records{};
  std::optional<int64_t> next_offset{};  // after the last whole batch, if there was one
};

uint32_t crc32c(std::string_view bytes);

// Precondition: there is a record.
std::string encode_batch(std::span<const Record> records, int64_t timestamp_ms);

// A broker may cut the last batch short; that one is left for the next fetch, as are those
// after the first 64 MiB of records.
Result<Batches> decode_batches(std::string_view bytes);

}  // namespace topickeeper::kafka::wire

#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.h"

// Kafka's record batch format, version 2. We write uncompressed batches, but must read compressed
// ones, because a broker may recompress them.
namespace topickeeper::kafka::wire {

struct Record {
  std::optional<std::string> key{};
  std::optional<std::string> value{};  // nullopt for a tombstone
  int64_t offset = 0;                  // set by decoding

  bool operator==(const Record&) const = default;
};

struct DecodedBatches {
  std::vector<Record> records{};
  std::optional<int64_t> next_offset{};  // follows the last complete batch, if there was one
};

uint32_t crc32c(std::string_view bytes);

// Precondition: `records` is not empty.
std::string encode_batch(std::span<const Record> records, int64_t timestamp_ms);

// Ignores a truncated last batch, which is normal in a fetch response, and stops after 64 MiB of
// records. The next fetch starts at `next_offset` and gets the rest.
Result<DecodedBatches> decode_batches(std::string_view bytes);

}  // namespace topickeeper::kafka::wire

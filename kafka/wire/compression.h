#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::kafka::wire {

// The values are those in a record batch's attributes.
enum class Compression { none, gzip, snappy, lz4, zstd };

// Fails if the output would exceed `limit` bytes. The error message completes a sentence that
// starts with "the batch ".
Result<std::string> decompress(Compression compression, std::string_view bytes, size_t limit);

}  // namespace topickeeper::kafka::wire

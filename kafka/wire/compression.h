#pragma once

#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper::kafka::wire {

// As a record batch's attributes number them.
enum class Compression { none, gzip, snappy, lz4, zstd };

// Fails rather than give more than `limit` bytes. The error reads on from "the batch ".
Result<std::string> decompress(Compression compression, std::string_view bytes, size_t limit);

}  // namespace topickeeper::kafka::wire

#pragma once

#include <cstdint>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

// Parses YYYY-MM-DDTHH:mm:SS[.sss][Z|+HH[:MM]] into milliseconds since 1970. A time without a zone
// is in UTC. A time before 1970 is an error.
Result<int64_t> parse_datetime(std::string_view text);

}  // namespace topickeeper

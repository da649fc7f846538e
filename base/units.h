#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper {

// A whole number however it is written: "12", "+12", "010" (ten), "12.0", "6.048e+08", "1_000".
// Nothing is rounded: a fraction or an overflow is an error.
Result<int64_t> parse_whole_number(std::string_view text);

// Milliseconds from "7d", "1h30m", "1.5h", "500ms" or a bare whole number. Units: ms s m h d w.
Result<int64_t> parse_duration_ms(std::string_view text);

// A time to wait. A bare number other than 0 is refused: it could mean seconds or milliseconds.
Result<Duration> parse_wait(std::string_view text);

// Bytes from "10GiB" (powers of 1024), "10GB" (powers of 1000) or a bare whole number.
Result<int64_t> parse_size(std::string_view text);

// A fraction above 0 and at most 1, from "85%" or "2.5%". The sign is required, because a bare 1
// could mean 1% or 100%.
Result<double> parse_percentage(std::string_view text);

// Parses YYYY-MM-DDTHH:mm:SS[.sss][Z|+HH[:MM]] into milliseconds since 1970. A time without a zone
// is in UTC. A time before 1970 is an error.
Result<int64_t> parse_datetime(std::string_view text);

// "P1DT2H30M", in milliseconds.
Result<int64_t> parse_iso_duration(std::string_view text);

// Exact forms that parse back to the same number: "7d", "1h30m", "10GiB", "1048588".
std::string exact_duration(int64_t ms);
std::string exact_size(int64_t bytes);

// Rounded forms for people: "3m20s", "1.4 GiB", "1.2M".
std::string rough_duration(int64_t ms);
std::string rough_size(int64_t bytes);
std::string rough_count(int64_t count);
std::string rough_percentage(double fraction);

}  // namespace topickeeper

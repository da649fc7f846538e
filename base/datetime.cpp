#include "base/datetime.h"

#include <algorithm>
#include <chrono>
#include <optional>

#include "base/text.h"

namespace topickeeper {
namespace {

// In `shape`, 0 stands for any digit.
bool has_digit_shape(std::string_view text, std::string_view shape) {
  return std::ranges::equal(text, shape, [](char c, char wanted) {
    return wanted == '0' ? c >= '0' && c <= '9' : c == wanted;
  });
}

int digits_at(std::string_view text, size_t position, size_t count) {
  return static_cast<int>(parse_integer(text.substr(position, count)).value_or(0));
}

std::optional<int> minutes_east_of_utc(std::string_view zone) {
  if (zone.empty() || zone == "Z") return 0;
  const std::string_view size = zone.substr(1);
  const bool with_minutes = has_digit_shape(size, "00:00") || has_digit_shape(size, "0000");
  if ((zone[0] != '+' && zone[0] != '-') || (!with_minutes && !has_digit_shape(size, "00"))) {
    return std::nullopt;
  }
  const int hours = digits_at(size, 0, 2);
  const int minutes = with_minutes ? digits_at(size, size.size() - 2, 2) : 0;
  if (hours > 18 || minutes > 59) return std::nullopt;
  return (hours * 60 + minutes) * (zone[0] == '-' ? -1 : 1);
}

}  // namespace

Result<int64_t> parse_datetime(std::string_view text) {
  namespace chrono = std::chrono;
  const auto malformed =
      fail("'{}' is not a time such as 2024-03-01T09:30:00.000 or 2024-03-01T09:30:00.000+01:00",
           printable(text));
  if (!has_digit_shape(text.substr(0, 19), "0000-00-00T00:00:00")) return malformed;
  const bool with_fraction = has_digit_shape(text.substr(19, 4), ".000");
  const auto zone = minutes_east_of_utc(text.substr(with_fraction ? 23 : 19));
  const auto date =
      chrono::year(digits_at(text, 0, 4)) / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  if (!zone || !date.ok() || hour > 23 || minute > 59 || second > 59) return malformed;
  const chrono::milliseconds since_1970 =
      chrono::sys_days(date).time_since_epoch() + chrono::hours(hour) +
      chrono::minutes(minute - *zone) + chrono::seconds(second) +
      chrono::milliseconds(with_fraction ? digits_at(text, 20, 3) : 0);
  if (since_1970.count() < 0) return fail("'{}' is before 1970", text);
  return since_1970.count();
}

}  // namespace topickeeper

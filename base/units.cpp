#include "base/units.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <limits>
#include <optional>

#include "base/text.h"

namespace topickeeper {
namespace {

__extension__ using WideInteger = __int128;

struct Unit {
  std::string_view name;
  int64_t size;
};

// Both tables list the largest unit first.
constexpr auto time_units = std::to_array<Unit>({
    {"w", 604'800'000},
    {"d", 86'400'000},
    {"h", 3'600'000},
    {"m", 60'000},
    {"s", 1000},
    {"ms", 1},
});
constexpr auto size_units = std::to_array<Unit>({
    {"PiB", int64_t{1} << 50},
    {"PB", 1'000'000'000'000'000},
    {"TiB", int64_t{1} << 40},
    {"TB", 1'000'000'000'000},
    {"GiB", 1 << 30},
    {"GB", 1'000'000'000},
    {"MiB", 1 << 20},
    {"MB", 1'000'000},
    {"KiB", 1 << 10},
    {"KB", 1000},
    {"B", 1},
});

// digits × 10^exponent. Kept as text so that nothing is rounded.
struct Decimal {
  bool negative = false;
  std::string digits{};
  int64_t exponent = 0;
};

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text.front() >= '0' && text.front() <= '9';
}

bool take_minus(std::string_view& rest) {
  const bool minus = rest.starts_with('-');
  if (minus || rest.starts_with('+')) rest.remove_prefix(1);
  return minus;
}

std::string take_digits(std::string_view& rest) {
  std::string digits;
  while (starts_with_digit(rest)) {
    digits += rest.front();
    rest.remove_prefix(1);
    if (rest.starts_with('_') && starts_with_digit(rest.substr(1))) rest.remove_prefix(1);
  }
  return digits;
}

std::optional<Decimal> take_decimal(std::string_view& rest) {
  Decimal number;
  number.negative = take_minus(rest);
  number.digits = take_digits(rest);
  if (rest.starts_with('.')) {
    rest.remove_prefix(1);
    const std::string fraction = take_digits(rest);
    number.digits += fraction;
    number.exponent = -std::ssize(fraction);
  }
  if (number.digits.empty()) return std::nullopt;
  if (rest.starts_with('e') || rest.starts_with('E')) {
    rest.remove_prefix(1);
    const bool minus = take_minus(rest);
    const auto power = parse_integer(take_digits(rest));
    if (!power || *power > std::numeric_limits<int>::max()) return std::nullopt;
    number.exponent += minus ? -*power : *power;
  }
  return number;
}

std::string_view take_unit_name(std::string_view& rest) {
  const std::string_view name = rest.substr(0, rest.find_first_of("0123456789."));
  rest.remove_prefix(name.size());
  return trim(name);
}

Result<int64_t> scale_exactly(Decimal number, int64_t unit, std::string_view text,
                              std::string_view what) {
  const size_t last = number.digits.find_last_not_of('0');
  if (last == std::string::npos) return 0;
  number.exponent += static_cast<int64_t>(number.digits.size() - last - 1);
  number.digits.resize(last + 1);
  number.digits.erase(0, number.digits.find_first_not_of('0'));

  const auto too_large = [&] { return fail("'{}' is too large for 64 bits", text); };
  const auto fractional = [&] { return fail("'{}' is not a whole {}", text, what); };
  if (std::ssize(number.digits) + number.exponent > 19) return too_large();
  if (number.digits.size() > 22) return fractional();  // more would overflow the product
  WideInteger value = 0;
  for (const char digit : number.digits) value = value * 10 + (digit - '0');
  value *= number.negative ? -unit : unit;
  for (; number.exponent > 0; --number.exponent) value *= 10;
  for (; number.exponent < 0; ++number.exponent) {
    if (value % 10 != 0) return fractional();
    value /= 10;
  }
  if (value != static_cast<int64_t>(value)) return too_large();
  return static_cast<int64_t>(value);
}

// Kubernetes writes "Gi" for "GiB". A bare "G" is refused, because it means 10^9 to Kubernetes
// and 2^30 to the JVM.
const Unit* find_size_unit(std::string_view written) {
  std::string name = lower_case(written);
  if (name.ends_with('i')) name += 'b';
  const auto* unit = std::ranges::find_if(
      size_units, [&](const Unit& known) { return lower_case(known.name) == name; });
  return unit == size_units.end() ? nullptr : unit;
}

std::string with_one_decimal(double value, double step, std::span<const std::string_view> units) {
  size_t unit = 0;
  for (value /= step; value >= step - 0.05 && unit + 1 < units.size(); value /= step) ++unit;
  return fmt::format("{:.1f}{}", value, units[unit]);
}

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
  if ((zone[0] != '+' && zone[0] != '-') || (!with_minutes && !has_digit_shape(size, "00")))
    return std::nullopt;
  const int hours = digits_at(size, 0, 2);
  const int minutes = with_minutes ? digits_at(size, size.size() - 2, 2) : 0;
  if (hours > 18 || minutes > 59) return std::nullopt;
  return (hours * 60 + minutes) * (zone[0] == '-' ? -1 : 1);
}

}  // namespace

Result<int64_t> parse_whole_number(std::string_view text) {
  std::string_view rest = text = trim(text);
  const auto number = take_decimal(rest);
  if (number && rest.empty()) return scale_exactly(*number, 1, text, "number");
  return fail(Error{fmt::format("'{}' is not a whole number", text),
                    number ? "write decimal digits only, with no separator or unit" : ""});
}

Result<int64_t> parse_duration_ms(std::string_view text) {
  std::string_view rest = text = trim(text);
  if (const auto bare = take_decimal(rest); bare && rest.empty())
    return scale_exactly(*bare, 1, text, "number of milliseconds");
  rest = text;
  int64_t total = 0;
  const auto* largest_allowed = time_units.begin();
  do {
    const auto number = take_decimal(rest);
    const auto* unit =
        std::ranges::find(largest_allowed, time_units.end(), take_unit_name(rest), &Unit::name);
    if (!number || number->negative || unit == time_units.end()) {
      return fail(Error{fmt::format("'{}' is not a duration", text),
                        "write it like 7d, 1h30m or 500ms; the units are w, d, h, m, s and ms"});
    }
    auto part = scale_exactly(*number, unit->size, text, "number of milliseconds");
    if (!part) return part;
    if (__builtin_add_overflow(total, *part, &total))
      return fail("'{}' is too large for 64 bits", text);
    largest_allowed = unit + 1;
  } while (!rest.empty());
  return total;
}

Result<Duration> parse_wait(std::string_view text) {
  constexpr int64_t ten_years = int64_t{3650} * 24 * 3600 * 1000;
  const auto ms = parse_duration_ms(text);
  if (ms == 0 || (ms && *ms > 0 && *ms <= ten_years && !parse_whole_number(text)))
    return Duration(*ms);
  return fail("expected a duration such as 30s or 5m, found '{}'", text);
}

Result<int64_t> parse_size(std::string_view text) {
  std::string_view rest = text = trim(text);
  const auto number = take_decimal(rest);
  if (number && rest.empty()) return scale_exactly(*number, 1, text, "number of bytes");
  const Unit* unit = find_size_unit(trim(rest));
  if (!number || number->negative || !unit) {
    return fail(Error{fmt::format("'{}' is not a size", text),
                      "write it like 10GiB (powers of 1024), 10GB (powers of 1000) or 1048576"});
  }
  return scale_exactly(*number, unit->size, text, "number of bytes");
}

Result<double> parse_percentage(std::string_view text) {
  text = trim(text);
  double number = 0;
  const auto [rest, problem] = std::from_chars(text.begin(), text.end(), number);
  if (problem == std::errc() && trim({rest, text.end()}) == "%" && number > 0 && number <= 100)
    return number / 100;
  return fail("expected a percentage above 0% and up to 100%, such as 5%; found '{}'", text);
}

Result<int64_t> parse_datetime(std::string_view text) {
  namespace chrono = std::chrono;
  const auto malformed =
      fail("'{}' is not a time such as 2024-03-01T09:30:00.000 or 2024-03-01T09:30:00.000+01:00",
           printable(text));
  if (!has_digit_shape(text.substr(0, 19), "0000-00-00T00:00:00")) return malformed;
  const bool with_fraction = has_digit_shape(text.substr(19, 2), ".0");
  const size_t end =
      with_fraction ? std::min(text.find_first_not_of("0123456789", 20), text.size()) : 19;
  // Kafka reads .5 as 5 milliseconds, so only zeros mean the same to everyone at another length.
  const bool has_millis = end == 23;
  if (with_fraction && !has_millis && text.find_first_not_of('0', 20) < end) return malformed;
  const auto zone = minutes_east_of_utc(text.substr(end));
  const auto date =
      chrono::year(digits_at(text, 0, 4)) / digits_at(text, 5, 2) / digits_at(text, 8, 2);
  const int hour = digits_at(text, 11, 2);
  const int minute = digits_at(text, 14, 2);
  const int second = digits_at(text, 17, 2);
  if (!zone || !date.ok() || hour > 23 || minute > 59 || second > 59) return malformed;
  const chrono::milliseconds since_1970 =
      chrono::sys_days(date).time_since_epoch() + chrono::hours(hour) +
      chrono::minutes(minute - *zone) + chrono::seconds(second) +
      chrono::milliseconds(has_millis ? digits_at(text, 20, 3) : 0);
  if (since_1970.count() < 0) return fail("'{}' is before 1970", text);
  return since_1970.count();
}

Result<int64_t> parse_iso_duration(std::string_view text) {
  std::string plain = lower_case(text);
  const size_t time = std::min(plain.find('t'), plain.size());
  // Before the T, an M would mean months, which have no fixed length.
  const bool is_iso = plain.starts_with('p') && plain.find_first_of("hms") >= time;
  plain.erase(time, 1).erase(0, 1);
  auto ms = parse_duration_ms(plain);
  if (is_iso && ms && *ms >= 0 && !parse_whole_number(plain)) return ms;
  return fail("'{}' is not a duration such as PT30M or P1DT12H", printable(text));
}

std::string exact_duration(int64_t ms) {
  if (ms < 0) return std::to_string(ms);
  if (ms == 0) return "0s";
  std::string text;
  for (const Unit& unit : std::span(time_units).subspan(1)) {  // people count days, not weeks
    if (ms >= unit.size) text += fmt::format("{}{}", ms / unit.size, unit.name);
    ms %= unit.size;
  }
  return text;
}

std::string exact_size(int64_t bytes) {
  for (const Unit& unit : size_units) {
    if (unit.size > 1 && bytes > 0 && bytes % unit.size == 0 && bytes / unit.size < 10'000)
      return fmt::format("{}{}", bytes / unit.size, unit.name);
  }
  return std::to_string(bytes);
}

std::string rough_percentage(double fraction) {
  return fmt::format("{:g}%", std::round(fraction * 1000) / 10);
}

std::string rough_duration(int64_t ms) {
  // Keeps the two largest units.
  for (size_t i = 1; time_units[i].size > 1000; ++i) {
    if (ms >= time_units[i].size) return exact_duration(ms - ms % time_units[i + 1].size);
  }
  return exact_duration(ms < 1000 ? ms : ms - ms % 1000);
}

std::string rough_size(int64_t bytes) {
  constexpr auto units = std::to_array<std::string_view>({" KiB", " MiB", " GiB", " TiB", " PiB"});
  if (bytes < 1024) return fmt::format("{} B", bytes);
  return with_one_decimal(static_cast<double>(bytes), 1024, units);
}

std::string rough_count(int64_t count) {
  constexpr auto units = std::to_array<std::string_view>({"k", "M", "G", "T"});
  if (count < 1000) return std::to_string(count);
  return with_one_decimal(static_cast<double>(count), 1000, units);
}

}  // namespace topickeeper

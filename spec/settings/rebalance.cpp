#include "spec/settings/rebalance.h"

#include <algorithm>

#include "base/text.h"

namespace topickeeper {
namespace {

constexpr Duration one_day = std::chrono::hours(24);

std::optional<Duration> parse_time_of_day(std::string_view text) {
  const auto parts = split(trim(text), ':');
  if (parts.size() != 2 || parts[0].size() > 2 || parts[1].size() != 2) return std::nullopt;
  const auto hours = parse_integer(parts[0]);
  const auto minutes = parse_integer(parts[1]);
  if (!hours || !minutes || *minutes > 59) return std::nullopt;
  const Duration time = std::chrono::hours(*hours) + std::chrono::minutes(*minutes);
  return time <= one_day ? std::optional(time) : std::nullopt;
}

}  // namespace

std::string_view to_string(Objective objective) {
  return objective_names.at(static_cast<size_t>(objective));
}

Result<Objective> parse_objective(std::string_view name) {
  const auto* found = std::ranges::find(objective_names, name);
  if (found != objective_names.end())
    return static_cast<Objective>(found - objective_names.begin());
  return fail("expected count, disk or load, found '{}'", name);
}

std::optional<Duration> DailyWindow::time_left(int64_t now) const {
  const Duration length = end > start ? end - start : end - start + one_day;
  const Duration open_for = (Duration(now) + one_day - start) % one_day;
  return open_for < length ? std::optional(length - open_for) : std::nullopt;
}

Result<DailyWindow> parse_daily_window(std::string_view text) {
  const auto sides = split(text, '-');
  const auto start = parse_time_of_day(sides.front());
  const auto end = parse_time_of_day(sides.back());
  if (sides.size() != 2 || !start || !end || start == end)
    return fail("expected two different times in UTC, such as 22:00-06:00; found '{}'", text);
  return DailyWindow{*start, *end};
}

}  // namespace topickeeper

#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper {

// What a rebalance evens out. `load` is disk and traffic.
enum class Objective { count, disk, load };

inline constexpr auto objective_names = std::to_array<std::string_view>({"count", "disk", "load"});

std::string_view to_string(Objective objective);
Result<Objective> parse_objective(std::string_view name);

// The same hours of every day, in UTC. It may span midnight.
struct DailyWindow {
  Duration start{};  // since midnight
  Duration end{};

  // How long it stays open, or nothing if it is closed. `now` is in milliseconds since 1970.
  std::optional<Duration> time_left(int64_t now) const;
};

// "22:00-06:00".
Result<DailyWindow> parse_daily_window(std::string_view text);

struct RebalanceSettings {
  Objective by = Objective::count;
  double tolerance = 0.05;
  bool automatic = false;
  std::optional<DailyWindow> window{};  // without one, any time will do
};

}  // namespace topickeeper

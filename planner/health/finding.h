#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/diagnostic.h"
#include "cluster/model.h"

namespace topickeeper {

enum class HealthCheck {
  broker_down,
  offline,
  under_min_isr,
  unreadable,
  under_replicated,
  disk,
  rack_spread,
  leader_skew,
  stale_throttle,
  abandoned_move,
};

inline constexpr auto health_check_names = std::to_array<std::string_view>(
    {"broker-down", "offline", "under-min-isr", "unreadable", "under-replicated", "disk",
     "rack-spread", "leader-skew", "stale-throttle", "abandoned-move"});

inline std::string_view to_string(HealthCheck check) {
  return health_check_names.at(static_cast<size_t>(check));
}

// One thing that is wrong with a topic or a broker.
struct Finding {
  HealthCheck check{};
  Severity severity = Severity::error;
  ResourceKey resource{};
  std::string message{};
  std::string next{};  // what to run

  bool operator==(const Finding&) const = default;
};

inline bool is_healthy(std::span<const Finding> findings) {
  return std::ranges::count(findings, Severity::error, &Finding::severity) == 0;
}

}  // namespace topickeeper

#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "report/status/status.h"

// The wording that the status page, /status, the metrics and the log share.
namespace topickeeper {

// "in-sync", "delete-pending".
std::string_view to_string(DaemonStatus::Sync sync);
std::string_view to_string(Drift::State state);

// "2025-03-01T09:30:00Z".
std::string utc_timestamp(WallTime time);

// "started" was accepted by Kafka but not seen to finish.
inline constexpr auto result_names =
    std::to_array<std::string_view>({"done", "started", "failed", "skipped"});

std::string_view result_name(const Outcome& outcome);

// The old and new value of all that an action sets. Empty for a kind that has none to show.
std::vector<ConfigChange> changed_values(const Action& action);

// "retention.ms: 1000 -> 604800000, segment.ms: 5 -> (unset)".
std::string values_text(const std::vector<ConfigChange>& values);

// A change as it is remembered: of bounded size, however large its action was.
struct RecentChange {
  WallTime at{};
  std::string type{};
  ResourceKey resource{};
  std::string summary{};
  std::string values{};
  std::string result{};
  std::string detail{};
  std::string cause{};  // "git" or "drift"
  std::string revision{};
};

RecentChange to_recent_change(const AppliedChange& change);

// At most `most` bytes and an ellipsis. Never cuts inside a character.
std::string truncated(std::string_view text, size_t most);

}  // namespace topickeeper

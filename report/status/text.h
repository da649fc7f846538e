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
std::string_view to_string(ChangeCause cause);

// "2025-03-01T09:30:00Z".
std::string utc_timestamp(WallTime time);

enum class ChangeResult {
  done,
  started,  // accepted by Kafka, but not seen to finish
  failed,
  skipped,
};

inline constexpr auto result_names =
    std::to_array<std::string_view>({"done", "started", "failed", "skipped"});

ChangeResult result_of(const Outcome& outcome);
std::string_view to_string(ChangeResult result);

// The old and new values of everything that an action sets. Empty if it has none to show.
std::vector<ConfigChange> changed_values(const Action& action);

// "retention.ms: 1000 -> 604800000, segment.ms: 5 -> (unset)".
std::string values_text(const std::vector<ConfigChange>& values);

// An AppliedChange as the status lists it. Its size is bounded, however large the action was.
struct RecentChange {
  WallTime at{};
  std::string type{};
  ResourceKey resource{};
  std::string summary{};
  std::string values{};
  ChangeResult result{};
  std::string detail{};
  std::string cause{};
  std::string revision{};
  std::string owner{};
  std::string author{};
  bool is_bookkeeping = false;  // it only recorded who owns something
};

RecentChange to_recent_change(const AppliedChange& change);

// Nothing while the health is unknown.
std::optional<bool> is_healthy(const DaemonStatus& status);

// A broker's load as of the last pass, with what the last check of the health adds to it.
struct BrokerStatus {
  BrokerLoad load{};
  BrokerState state = BrokerState::up;
  std::optional<int> current_leaders{};
};

std::vector<BrokerStatus> broker_statuses(const DaemonStatus& status);

// Cuts a longer text to `max_bytes`, between two UTF-8 characters, and adds an ellipsis.
std::string truncated(std::string_view text, size_t max_bytes);

}  // namespace topickeeper

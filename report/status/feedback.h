#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/status/status.h"

// What the daemon tells the people who write the manifests.
namespace topickeeper {

struct CommitStatus {
  enum class State { pending, applied, failed, superseded };
  std::string commit{};
  State state = State::pending;
  std::string description{};  // one short line
  bool operator==(const CommitStatus&) const = default;
};

// The result so far of the newest revision. Nothing while that is not known. A revision that has
// been applied stays so, whatever drifts later.
std::optional<CommitStatus> commit_status_of(const DaemonStatus& status);

struct Event {
  // The most urgent first, because a long message is cut short.
  enum class Kind { pending_delete, failure, refusal, corrected_drift };
  Kind kind = Kind::failure;
  std::string owner{};
  ResourceKey resource{};  // has no name if the event is not about one
  std::string message{};
};

// The failures, refusals and pending deletes that `now` has and `before` has not.
std::vector<Event> new_events(const DaemonStatus& before, const DaemonStatus& now);

// Nothing unless the change corrected drift.
std::optional<Event> event_of(const AppliedChange& change);

struct Notification {
  std::string cluster{};
  std::string revision{};
  std::vector<Event> events{};
  int64_t omitted = 0;  // more events, for which there was no room
};

// The body for an incoming webhook of Slack: `text`, and fields of our own.
std::string notification_json(const Notification& notification);

}  // namespace topickeeper

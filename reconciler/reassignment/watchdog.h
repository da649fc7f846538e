#pragma once

#include <optional>
#include <span>
#include <string>

#include "reconciler/reassignment/job.h"

namespace topickeeper {

// How far a runner's unfinished jobs have got.
struct CopyProgress {
  int partitions_left = 0;
  std::optional<int64_t> bytes_left{};  // if every size is known
};

CopyProgress copy_progress(std::span<const ReassignmentJob> jobs);

// Stops the jobs that make no progress.
class Watchdog {
 public:
  // A wait that may be long for a good reason is given this many times the timeout.
  static constexpr int long_wait_factor = 120;

  explicit Watchdog(Duration timeout) : timeout_(timeout) {}

  // Why no move can start now, apart from the moves' own problems.
  struct Hold {
    std::string reason{};
    bool may_take_long = false;
  };

  // Call it after each read. Returns whether it stopped a job.
  bool check(std::span<ReassignmentJob> jobs, const std::optional<Hold>& hold, Instant now);

  // What the runner is waiting for, and for how long it will, unless bytes show its progress.
  const std::optional<std::string>& notice() const { return notice_; }

 private:
  std::optional<Hold> watch_copies(std::span<const ReassignmentJob> jobs);
  Duration limit_of(const Hold& hold) const;

  Duration timeout_;
  int64_t copied_ = -1;
  int unfinished_ = 0;
  std::optional<std::string> notice_;
};

}  // namespace topickeeper

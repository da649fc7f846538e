#pragma once

#include <algorithm>
#include <thread>
#include <utility>

#include "base/clock.h"

namespace topickeeper {

// A delay that doubles each time it is used, up to a maximum. It reads no clock.
class Backoff {
 public:
  Backoff() : Backoff(Duration(10), Duration(500)) {}
  Backoff(Duration initial, Duration maximum)
      : initial_(initial), maximum_(maximum), next_(initial) {}

  Duration next_delay() { return std::exchange(next_, std::min(next_ * 2, maximum_)); }
  void reset() { next_ = initial_; }

  // For polling: after progress there is no delay, and the doubling starts again.
  Duration delay_after(bool progressed) {
    if (!progressed) return next_delay();
    reset();
    return Duration(0);
  }

 private:
  Duration initial_;
  Duration maximum_;
  Duration next_;
};

// Sleeps between attempts with the default Backoff, until a time limit is reached.
class RetryTimer {
 public:
  explicit RetryTimer(Duration limit) : deadline_(Clock::now() + limit) {}

  // Returns false, without sleeping, if there is no time for another attempt.
  bool wait() {
    const Duration delay = backoff_.next_delay();
    if (Clock::now() + delay >= deadline_) return false;
    std::this_thread::sleep_for(delay);
    return true;
  }

 private:
  Instant deadline_;
  Backoff backoff_;
};

// Calls `attempt` until its Result is a value or a permanent error, or the time is up.
template <typename Attempt>
auto retrying(Duration limit, const Attempt& attempt) {
  for (RetryTimer timer(limit);;) {
    auto result = attempt();
    if (result || !result.error().is_retriable() || !timer.wait()) return result;
  }
}

}  // namespace topickeeper

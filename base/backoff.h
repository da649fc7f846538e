#pragma once

#include <algorithm>
#include <thread>

#include "base/clock.h"

namespace topickeeper::kafka {

// Ever longer pauses between tries, within a time limit.
class Backoff {
 public:
  explicit Backoff(Duration limit) : deadline_(Clock::now() + limit) {}

  // False, at once, when there is no time for another try.
  bool wait() {
    if (Clock::now() + pause_ >= deadline_) return false;
    std::this_thread::sleep_for(pause_);
    pause_ = std::min(pause_ * 2, Duration(500));
    return true;
  }

 private:
  Instant deadline_;
  Duration pause_{10};
};

// Calls `attempt` until its Result is a value or a lasting error, or the time is up.
template <typename Attempt>
auto retrying(Duration limit, const Attempt& attempt) {
  for (Backoff backoff(limit);;) {
    auto result = attempt();
    if (result || !result.error().is_retriable() || !backoff.wait()) return result;
  }
}

}  // namespace topickeeper::kafka

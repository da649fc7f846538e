#pragma once

#include <chrono>

namespace topickeeper {

using Duration = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

inline int64_t epoch_ms(std::chrono::system_clock::time_point time) {
  return std::chrono::duration_cast<Duration>(time.time_since_epoch()).count();
}

}  // namespace topickeeper

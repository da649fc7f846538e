#pragma once

#include <chrono>
#include <ctime>

namespace topickeeper {

using Uptime = std::chrono::nanoseconds;

// Unlike the steady clock, this one keeps counting while the machine is suspended.
inline Uptime uptime() {
  timespec now{};
  ::clock_gettime(CLOCK_BOOTTIME, &now);
  return std::chrono::seconds(now.tv_sec) + Uptime(now.tv_nsec);
}

}  // namespace topickeeper

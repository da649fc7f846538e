#pragma once

#include <chrono>

namespace topickeeper {

using Duration = std::chrono::milliseconds;
using Clock = std::chrono::steady_clock;
using Instant = Clock::time_point;

}  // namespace topickeeper

#pragma once

#include <ctime>
#include <mutex>
#include <optional>
#include <string>

#include "base/clock.h"

namespace topickeeper {

// Tells a stuck loop from a long pass, by the CPU time of the loop's thread. Each of its waits has
// a timeout, so a sound thread keeps using a little, however long its pass takes. Thread-safe.
class Liveness {
 public:
  struct Limits {
    Duration blocked{};                        // without running at all
    Duration busy = std::chrono::minutes(10);  // of CPU time in one step
  };

  explicit Liveness(Limits limits) : limits_(limits) {}

  // The loop's thread calls this before each step.
  void begin_step();

  // Why the loop counts as stuck, if it does. It measures from its own earlier calls, so call it
  // often.
  std::optional<std::string> problem(Instant now);

 private:
  const Limits limits_;
  std::mutex mutex_;
  std::optional<clockid_t> cpu_clock_;
  std::chrono::nanoseconds used_before_step_{};
  std::optional<std::chrono::nanoseconds> last_used_;  // unset at the start of a step
  Instant last_ran_{};
};

}  // namespace topickeeper

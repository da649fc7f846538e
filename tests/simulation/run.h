#pragma once

#include "tests/simulation/invariants.h"

namespace topickeeper::testing {

struct RunResult {
  std::optional<Violation> violation{};
  int crash_points = 0;  // that it came past
};

// A storm of commits and faults, then a calm in which topickeeper must put everything right.
RunResult simulate(const Schedule& schedule, Tally& tally);

}  // namespace topickeeper::testing

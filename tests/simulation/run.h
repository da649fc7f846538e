#pragma once

#include "tests/simulation/invariants.h"

namespace topickeeper::testing {

struct RunResult {
  std::optional<InvariantViolation> violation{};
  int crash_points = 0;  // how many the run passed
};

// Runs a phase of commits and faults, and then a phase without faults in which topickeeper must
// converge.
RunResult simulate(const Schedule& schedule, Coverage& coverage);

}  // namespace topickeeper::testing

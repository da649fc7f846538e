#pragma once

#include <string>

#include "cluster/state.h"
#include "spec/reassignment_file.h"

// In the words of kafka-reassign-partitions, which scripts look for.
namespace topickeeper {

std::string list_reassignments(const State& state);

struct Verification {
  std::string text{};
  bool failed = false;  // some partition is neither at its target nor on its way
};

// Every partition in `targets` must exist.
Verification verify_targets(const ReassignmentTargets& targets, const State& state);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <set>
#include <string>

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// Plans that change recorded moves, whoever owns them and whether or not their runner is alive.
// Each edits the move's entry first. Its runner follows the entry, and so does any run that resumes
// it.
namespace topickeeper {

// Cancels the moves of these partitions, even those that another tool began.
Plan plan_cancellation(const ReassignmentTargets& targets, const State& state);

// Cancels the recorded moves of one topic, or of all. Those that Kafka cannot cancel are refused.
Plan plan_recorded_cancellation(const std::optional<std::string>& topic, const State& state);

// Gives the recorded moves of one topic, or of all, another rate. 0 is unlimited.
Plan plan_rate_change(const std::optional<std::string>& topic, int64_t bytes_per_second,
                      const State& state);

}  // namespace topickeeper

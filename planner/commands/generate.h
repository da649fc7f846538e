#pragma once

#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// Between plans and Kafka's reassignment files.
namespace topickeeper {

// Every partition of `topics`, balanced over `brokers` with as few copies as that takes.
ReassignmentTargets generate_targets(const std::vector<Located<std::string>>& topics,
                                     const std::set<BrokerId>& brokers, const State& state,
                                     Diagnostics& diagnostics);

// Where the same partitions are today, or were before a move that is under way: the rollback.
ReassignmentTargets current_targets(ReassignmentTargets targets, const State& state);

// Adds the recorded targets of the same topics' other partitions, so that they are not dropped.
ReassignmentTargets with_queued_targets(ReassignmentTargets targets, const State& state);

ReassignmentTargets planned_targets(const Plan& plan);

}  // namespace topickeeper

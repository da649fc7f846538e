#pragma once

#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// Between plans and Kafka's reassignment files.
namespace topickeeper {

// Every partition of `topics`, balanced over `brokers` with as few copies as that takes.
Targets generate_targets(const std::vector<Located<std::string>>& topics,
                         const std::set<BrokerId>& brokers, const State& state,
                         Diagnostics& diagnostics);

// Where the same partitions are today, or were before a move that is under way: the rollback.
Targets current_targets(Targets targets, const State& state);

// Adds the recorded targets of the same topics' other partitions, so that they are not dropped.
Targets with_queued_targets(Targets targets, const State& state);

Targets planned_targets(const Plan& plan);

}  // namespace topickeeper

#pragma once

#include <set>
#include <vector>

#include "cluster/state.h"
#include "planner/options.h"
#include "planner/plan.h"
#include "spec/reassignment_file.h"

// Produces the contents of Kafka's reassignment files.
namespace topickeeper {

// What `generate_targets` needs to have been read.
RequiredFacts facts_to_generate(const State& state, const PlanOptions& options);

// Balances every partition of `topics` over `brokers`, copying as few replicas as possible. A
// broker that is cordoned or being drained gets no new replica.
ReassignmentTargets generate_targets(const std::vector<Located<std::string>>& topics,
                                     const std::set<BrokerId>& brokers, const State& state,
                                     const PlanOptions& options, Diagnostics& diagnostics);

// For --disable-rack-aware.
State without_racks(State state);

// The rollback for `targets`: where those partitions are now, or were before a running move.
ReassignmentTargets current_targets(ReassignmentTargets targets, const State& state);

// Adds the stored moves of the same topics that have not started, so that they are not dropped.
ReassignmentTargets with_queued_targets(ReassignmentTargets targets, const State& state);

ReassignmentTargets planned_targets(const Plan& plan);

// Where the partitions that the plan moves are now, or were before the moves that it resumes.
// `earlier` is a rollback that was saved before. If it is the one for those moves, all of it is
// kept, because the cluster no longer records the topics that have finished.
ReassignmentTargets rollback_targets(const Plan& plan, const ReassignmentTargets& earlier);

}  // namespace topickeeper

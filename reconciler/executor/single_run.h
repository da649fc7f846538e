#pragma once

#include <functional>

#include "planner/planner.h"
#include "planner/review/saved_plan.h"
#include "reconciler/executor/executor.h"

// Planning and applying once, with the real clock, as commands do. The daemon has its own loop.
namespace topickeeper {

// Adds the facts that the planner needs to `state`, and makes the plan. Writes nothing.
Result<Plan> read_facts_and_plan(const Backend& backend, const Desired& desired, State& state,
                                 PlanOptions options);

// Fails if the cluster, as read into `state`, has changed in a way that affects `reviewed`.
Result<void> check_plan_is_current(const Backend& backend, const SavedPlan& reviewed, State& state,
                                   PlanOptions options);

// A run that was killed looks alive until its heartbeat lapses. If heartbeats keep this run from
// resuming moves, it waits until each has been renewed or has lapsed, and then reads the cluster
// into `state` again. `on_wait` is told the longest that this can take.
Result<void> wait_for_heartbeats(const Backend& backend, State& state, PlanOptions options,
                                 const std::function<void(Duration)>& on_wait);

struct RunCallbacks {
  std::function<bool()> interrupted{};
  std::function<void(const Progress&)> on_progress{};
};

// Steps the executor until it finishes. Stops it early on an interrupt, or if someone pauses a
// resource that it is still working on.
void run_to_completion(Executor& executor, const Backend& backend, const PlanOptions& options,
                       const RunCallbacks& callbacks);

}  // namespace topickeeper

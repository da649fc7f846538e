#include "reconciler/executor/single_run.h"

#include <algorithm>
#include <array>
#include <thread>

#include "base/backoff.h"
#include "base/text.h"
#include "cluster/store/entries.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

bool has_been_paused(const Executor& executor, const Backend& backend, PlanOptions options) {
  auto fresh = backend.reader->read_resources(std::array{
      store_entry_key(std::string(pause_entries)), topic_key(options.settings.store_topic)});
  if (!fresh) return false;
  backend.inspector->read_store_topic(*fresh);
  options.now = epoch_ms(std::chrono::system_clock::now());
  const Pauses pauses(*fresh, options);
  return std::ranges::any_of(executor.unfinished_resources(), [&](const ResourceKey& resource) {
    return pauses.is_paused(resource);
  });
}

}  // namespace

Result<Plan> read_facts_and_plan(const Backend& backend, const Desired& desired, State& state,
                                 PlanOptions options) {
  options.now = epoch_ms(std::chrono::system_clock::now());
  const RequiredFacts facts = required_facts(desired, state, options);
  const auto read = read_required_facts(*backend.reader, *backend.inspector, facts, state);
  if (!read) return fail(read.error());
  return make_plan(desired, state, options);
}

Result<void> check_plan_is_current(const Backend& backend, const SavedPlan& reviewed, State& state,
                                   PlanOptions options) {
  options.now = epoch_ms(std::chrono::system_clock::now());
  const RequiredFacts facts = required_facts(reviewed, state, options);
  const auto read = read_required_facts(*backend.reader, *backend.inspector, facts, state);
  if (!read) return fail(read.error());
  const auto reasons = stale_reasons(reviewed, state, options);
  if (reasons.empty()) return {};
  return fail(
      Error{"the plan is stale, so nothing was written: " + join_some(reasons, 20), "plan again"});
}

void run_to_completion(Executor& executor, const Backend& backend, const PlanOptions& options,
                       const RunCallbacks& callbacks) {
  constexpr auto pause_check_interval = std::chrono::seconds(2);
  Instant next_pause_check = Clock::now() + pause_check_interval;
  Backoff backoff;
  while (!executor.finished()) {
    if (callbacks.interrupted()) return executor.stop("interrupted");
    if (Clock::now() >= next_pause_check) {
      if (has_been_paused(executor, backend, options)) return executor.stop("stopped by a pause");
      next_pause_check = Clock::now() + pause_check_interval;
    }
    std::this_thread::sleep_for(backoff.delay_after(executor.step(Clock::now())));
    callbacks.on_progress(executor.progress());
  }
}

}  // namespace topickeeper

#include "reconciler/executor/single_run.h"

#include <algorithm>
#include <array>
#include <thread>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/store/entries.h"
#include "planner/pauses.h"
#include "planner/reassignment/resume.h"

namespace topickeeper {
namespace {

// A resource that the executor is still working on, and that someone has paused.
std::optional<ResourceKey> find_paused(const Executor& executor, const Backend& backend,
                                       PlanOptions options) {
  auto fresh = backend.reader->read_resources(std::array{
      store_entry_key(std::string(pause_entries)), topic_key(options.settings.store_topic)});
  if (!fresh) return std::nullopt;
  backend.inspector->read_store_topic(*fresh);
  options.now = epoch_ms(std::chrono::system_clock::now());
  const Pauses pauses(*fresh, options);
  for (const ResourceKey& resource : executor.unfinished_resources()) {
    if (pauses.is_paused(resource)) return resource;
  }
  return std::nullopt;
}

// A run ends late by up to one delay, so that is kept to a small share of the wait.
Clock::duration poll_delay(Clock::duration waited) {
  return std::clamp<Clock::duration>(waited / 8, Duration(5), Duration(500));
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

Result<void> wait_for_heartbeats(const Backend& backend, State& state, PlanOptions options,
                                 const std::function<void(Duration)>& on_wait) {
  options.now = epoch_ms(std::chrono::system_clock::now());
  const auto lapses_at = resumable_at(state, options);
  if (!lapses_at) return {};
  const Duration longest = std::min(Duration(*lapses_at - options.now), heartbeat_lifetime);
  on_wait(longest);

  constexpr Duration poll_interval(250);
  // The limit matters only if the runner's clock is ahead of ours.
  const Instant limit = Clock::now() + longest + poll_interval;
  State undecided = state;
  while (resumable_at(undecided, options) && Clock::now() < limit) {
    std::this_thread::sleep_for(poll_interval);
    const auto fresh =
        backend.reader->read_resources(std::array{store_entry_key(std::string(heartbeat_entries))});
    if (!fresh) return fail(fresh.error());
    std::erase_if(undecided.store_entries, [&](const auto& entry) {
      return entry.first.starts_with(heartbeat_entries) &&
             value_in(fresh->store_entries, entry.first) != entry.second;
    });
    options.now = epoch_ms(std::chrono::system_clock::now());
  }
  return read_cluster_again(*backend.reader, state);
}

void run_to_completion(Executor& executor, const Backend& backend, const PlanOptions& options,
                       const RunCallbacks& callbacks) {
  constexpr auto pause_check_interval = std::chrono::seconds(2);
  Instant next_pause_check = Clock::now() + pause_check_interval;
  Instant last_progress = Clock::now();
  while (!executor.finished()) {
    if (callbacks.interrupted()) return executor.stop("interrupted");
    if (Clock::now() >= next_pause_check) {
      if (const auto paused = find_paused(executor, backend, options))
        return executor.stop("stopped by a pause of " + to_string(*paused));
      next_pause_check = Clock::now() + pause_check_interval;
    }
    if (executor.step(Clock::now())) {
      last_progress = Clock::now();
    } else {
      std::this_thread::sleep_for(poll_delay(Clock::now() - last_progress));
    }
    callbacks.on_progress(executor.progress());
  }
}

}  // namespace topickeeper

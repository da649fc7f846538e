#include "reconciler/daemon/rebalancer.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/store/recorded_moves.h"
#include "planner/health/check.h"
#include "planner/planner.h"
#include "reconciler/daemon/pass_outcome.h"
#include "report/text/plan.h"

namespace topickeeper {
namespace {

// In tolerances. Acting nearer to the targets than this would move data because of noise.
constexpr double auto_trigger = 2.5;
constexpr int intervals_between_looks = 10;
constexpr int intervals_per_lease = 4;
constexpr Duration shortest_lease = std::chrono::seconds(30);

constexpr const char* leased_to_other = "another daemon rebalances this cluster";

bool holds_lease(const State& state, const std::string& runner_id) {
  const auto lease = rebalancer_lease(state.store_entries);
  return lease && lease->runner == runner_id;
}

// A full disk does not count, because a rebalance is what relieves it.
std::optional<std::string> why_unhealthy(std::span<const Finding> findings) {
  for (const Finding& finding : findings) {
    if (finding.check == HealthCheck::under_replicated ||
        (finding.severity == Severity::error && finding.check != HealthCheck::disk))
      return "waiting for a healthy cluster: " + finding.message;
  }
  return std::nullopt;
}

std::optional<std::string> why_not_now(const AutoRebalancer::Inputs& inputs) {
  const RebalanceSettings& settings = inputs.options.settings.rebalance;
  const DaemonStatus& status = inputs.status;
  if (settings.window && !settings.window->time_left(inputs.options.now))
    return "waiting for the window to open";
  // The newest revision may be the one that turns it off.
  if (status.source_problem) return "waiting for the newest manifests to be usable";
  if (status.cluster_problem || !status.health || status.health->error)
    return "waiting for the cluster's health to be known";
  if (auto why = why_unhealthy(status.health->findings)) return why;
  if (settings.by == Objective::load && !inputs.figures.knows_traffic)
    return "waiting for the traffic to be measured";
  return std::nullopt;
}

bool has_moves(const State& state, int64_t now) {
  const auto is_moving = [](const auto& topic) { return !topic.second.moving.empty(); };
  return state.reassignment_requested || std::ranges::any_of(state.topics, is_moving) ||
         !recorded_moves(state, now).empty();
}

// What one broker can send before the window closes. A plan that copies no more ends in time,
// whichever brokers it uses.
std::optional<int64_t> bytes_that_fit_window(const PlanOptions& options) {
  const auto& window = options.settings.rebalance.window;
  if (!window || options.settings.throttle == 0) return std::nullopt;
  const int64_t seconds = window->time_left(options.now).value_or(Duration()).count() / 1000;
  return seconds * std::min(options.settings.throttle, int64_t{1} << 40);
}

// The passes look after every resource that differs from its manifest, with their own delays.
Plan only_rebalancing(Plan plan, const DaemonStatus& status) {
  const std::set<ResourceKey> left_out = differing_resources(status.drift, status.refusals);
  std::erase_if(plan.changes, [&](const ResourceChange& change) {
    return left_out.contains(change.resource) || change.actions.size() != 1 ||
           !std::holds_alternative<Reassign>(change.actions.front());
  });
  std::erase_if(plan.store_updates, [&](const StoreUpdate& update) {
    return !update.after || !find_by(plan.changes, *update.after, &ResourceChange::resource);
  });
  return plan;
}

// What limits the rebalance: the warnings and refusals that the passes do not have.
std::string describe_limits(const Plan& plan, const DaemonStatus& status) {
  std::vector<std::string> limits;
  for (const Refusal& refusal : plan.refusals) {
    if (!find_by(status.refusals, refusal.message, &Refusal::message))
      limits.push_back(refusal.message);
  }
  for (const Warning& warning : plan.warnings) {
    if (!find_by(status.warnings, warning.message, &Warning::message))
      limits.push_back(warning.message);
  }
  return limits.empty() ? "" : " Limits: " + join_some(limits, 3);
}

}  // namespace

std::optional<Plan> AutoRebalancer::step(const Inputs& inputs) {
  const State& state = *inputs.cache.state();
  if (!inputs.options.settings.rebalance.automatic) {
    note_.reset();
  } else if (!inputs.status.leader) {
    note_ = inputs.status.dry_run ? "a dry run does not rebalance" : "only the leader rebalances";
  } else if (is_leased_to_other(state, inputs.options.now)) {
    note_ = leased_to_other;
    look_soon();
  } else if (auto renewal = renew_lease(inputs)) {
    if (!holds_lease(state, runner_id_)) note_ = "taking the lease";
    return renewal;
  } else if (auto why = why_not_now(inputs)) {
    note_ = std::move(why);
    look_soon();
  } else if (holds_lease(state, runner_id_) && inputs.is_idle && inputs.now >= next_look_) {
    return look(inputs);
  }
  return std::nullopt;
}

bool AutoRebalancer::is_leased_to_other(const State& state, int64_t now) const {
  const auto is_others = [&](const ByName<std::string>& entries) {
    const auto lease = rebalancer_lease(entries);
    return lease && lease->runner != runner_id_ && lease->until > now;
  };
  return is_others(state.store_entries) ||
         (state.store_topic_entries && is_others(*state.store_topic_entries));
}

std::optional<PutStoreEntry> AutoRebalancer::release(const State& state) const {
  if (!holds_lease(state, runner_id_)) return std::nullopt;
  const ResourceKey key = rebalancer_entry_key();
  return PutStoreEntry{key, state.store_entries.at(key.name)};
}

std::optional<Plan> AutoRebalancer::renew_lease(const Inputs& inputs) {
  const ByName<std::string>& entries = inputs.cache.state()->store_entries;
  const Duration lifetime = std::max(intervals_per_lease * interval_, shortest_lease);
  const auto lease = rebalancer_lease(entries);
  const int64_t now = inputs.options.now;
  if (inputs.now < next_lease_write_ || inputs.status.cluster_problem ||
      (lease && lease->runner == runner_id_ && lease->until - now > lifetime.count() / 2))
    return std::nullopt;
  next_lease_write_ = inputs.now + lifetime / 4;
  const ResourceKey key = rebalancer_entry_key();
  return Plan{.store_updates = {{{key, value_in(entries, key.name),
                                  encode(RebalancerEntry{runner_id_, now + lifetime.count()})}}}};
}

std::optional<Plan> AutoRebalancer::look(const Inputs& inputs) {
  next_look_ = inputs.now + interval_;
  const State& cached = *inputs.cache.state();
  if (has_moves(cached, inputs.options.now)) {
    note_ = "waiting for other moves to end";
    return std::nullopt;
  }
  PlanOptions options = inputs.options;
  options.rebalance = true;
  options.max_bytes = bytes_that_fit_window(options);
  if (!was_cut_short_) options.rebalance_trigger = auto_trigger;
  RequiredFacts facts = required_facts(inputs.desired, cached, options);
  facts.reported_health = keys_of(cached.topics);

  Plan moves;
  const auto read =
      inputs.cache.with_facts(facts, inputs.figures.load, inputs.inspector,
                              [&](const State& state) { moves = plan(inputs, state, options); });
  if (!read) note_ = "cannot read the cluster: " + read.error().message;
  return moves.changes.empty() ? std::nullopt : std::optional(std::move(moves));
}

Plan AutoRebalancer::plan(const Inputs& inputs, const State& state, const PlanOptions& options) {
  // The monitor's report may be a while old, and the cache lacks the store topic's entries.
  note_ = is_leased_to_other(state, options.now) ? leased_to_other
                                                 : why_unhealthy(check_cluster(state, options));
  if (note_) return {};

  Plan moves = only_rebalancing(make_plan(inputs.desired, state, options), inputs.status);
  int64_t bytes = 0;
  for (const Action& action : moves.actions())
    bytes += std::get<Reassign>(action).bytes.value_or(0);
  was_cut_short_ = options.max_bytes && bytes > *options.max_bytes / 2;
  if (!was_cut_short_) next_look_ = inputs.now + intervals_between_looks * interval_;
  note_ =
      (moves.changes.empty() ? "nothing to move: no broker that can be helped is past the trigger."
                             : "began a rebalance. " + move_summary(moves)) +
      describe_limits(moves, inputs.status);
  return moves;
}

}  // namespace topickeeper

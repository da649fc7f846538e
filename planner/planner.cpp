#include "planner/planner.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <utility>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/destinations.h"
#include "planner/owners.h"
#include "planner/pauses.h"
#include "planner/pruning.h"
#include "planner/reassignment/broker_load.h"
#include "planner/reassignment/demotion.h"
#include "planner/reassignment/leftovers.h"
#include "planner/reassignment/move_planner.h"
#include "planner/reassignment/resume.h"
#include "planner/resources/resource_type.h"
#include "planner/rules/evaluation.h"
#include "planner/rules/rules.h"
#include "planner/rules/waivers.h"
#include "planner/warnings.h"

namespace topickeeper {
namespace {

template <typename T>
void append(std::vector<T>& to, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(to));
}

// Builds one plan. Every kind of resource goes through the same steps: diff, pauses, rules, moves
// and actions.
class Planner {
 public:
  Planner(const Desired& desired, const State& state, const PlanOptions& options,
          WithheldOverrides& withheld)
      : withheld_(withheld),
        orphans_(find_orphans(desired, state, options)),
        pruned_(with_pruned(desired, orphans_, options)),
        desired_(pruned_ ? *pruned_ : desired),
        live_(state),
        options_(options),
        resumption_(resume_moves(desired_, state, options)),
        projected_state_(resumption_.projected_state ? *resumption_.projected_state : state),
        plan_{.cluster_id = state.cluster_id,
              .warnings = run_warnings(desired, state, options),
              .snapshot_age = state.snapshot_age} {}

  Plan plan() && {
    std::vector<ResourceDiff> diffs = unpaused_diffs();
    RuleContext context =
        rule_context(desired_, projected_state_, resumption_, orphans_, options_, diffs);
    auto [evaluated, postponed, changed_defaults] = evaluate_all(diffs, withheld_, context);
    plan_.refusals = std::move(postponed);
    changed_defaults_ = std::move(changed_defaults);
    if (options_.scope.basis == PlanBasis::live) {
      add_changes(evaluated, context);
      append(plan_.store_updates, drain_updates(desired_, live_, options_));
    } else {
      for (EvaluatedDiff& item : evaluated) {
        if (item.is_approved()) evaluate_declared_moves(item, context);
        report(item);
      }
    }
    add_owners(desired_, orphans_, live_, options_, plan_);
    sort_by_resource();
    return std::move(plan_);
  }

 private:
  // It counts every replica in the cluster, so it is made only for a plan that places some.
  ReplicaPlacer& placer() {
    if (!placer_) {
      placer_.emplace(projected_state_, options_.drained(),
                      excluded_brokers(desired_, live_, options_),
                      disk_room(live_, options_.settings.max_disk_use));
    }
    return *placer_;
  }

  std::vector<ResourceDiff> unpaused_diffs() {
    const Pauses pauses(live_, options_);
    std::vector<ResourceDiff> diffs;
    if (!options_.scope.changed) diffs.reserve(desired_.topics.size() + desired_.entities.size());
    std::set<std::pair<ResourceKey, std::string_view>> rejected;
    for (const RejectedDeclaration& one : desired_.rejected)
      rejected.emplace(one.resource, one.owner);
    options_.scope.for_each(desired_, [&](const auto& spec) {
      if (spec.presence == Presence::unmanaged) return;
      ResourceDiff diff = diff_of(spec, projected_state_, options_.settings);
      if (!rejected.empty() && rejected.contains({diff.resource, diff.owner}))
        return withheld_.add(diff);
      const auto paused = pauses.describe(diff.resource, diff.topic.spec);
      if (!paused) return diffs.push_back(std::move(diff));
      withheld_.add(diff);
      if (!diff.kind) return;
      const std::string& drift = plan_.paused[diff.resource] = describe_drift(diff);
      plan_.warnings.push_back({diff.resource, fmt::format("{} is {}, so this stays as it is: {}",
                                                           diff.subject(), *paused, drift)});
    });
    return diffs;
  }

  void report(EvaluatedDiff& item) {
    if (!item.is_approved()) return append(plan_.refusals, std::move(item.verdict.refusals));
    append(plan_.warnings, std::move(item.verdict.warnings));
    append(plan_.warnings, resource_warnings(item.diff, live_));
  }

  void add_changes(std::vector<EvaluatedDiff>& evaluated, const RuleContext& context) {
    std::vector<const ResourceDiff*> topics;
    for (const EvaluatedDiff& item : evaluated) {
      if (item.is_approved() && item.diff.topic.spec) topics.push_back(&item.diff);
    }
    const MoveInputs move_inputs{desired_, live_,  projected_state_, resumption_,
                                 options_, topics, context};
    PlannedMoves moves = may_move(move_inputs) ? plan_moves(move_inputs, placer()) : PlannedMoves();
    append(plan_.refusals, std::move(moves.refusals));
    append(plan_.warnings, std::move(moves.warnings));
    adds_replicas_ = std::ranges::any_of(moves.actions, [](const auto& entry) {
      return std::ranges::any_of(
          entry.second.moves, [](const Move& move) { return move.to.size() > move.from.size(); });
    });

    const bool has_spent_waivers = !entries_in(live_.store_entries, consent_entries).empty();
    for (EvaluatedDiff& item : evaluated) {
      const Approval approval = add_change(item, moves, context);
      if (approval == Approval::held_back) withheld_.add(item.diff);
      if ((has_spent_waivers || !item.diff.allow.empty()) && tracks_waivers(item.diff))
        track_waivers(item.diff, item.verdict.used_waivers, approval, live_, plan_);
    }
    for (auto& [name, reassign] : moves.actions) plan_.add(std::move(reassign));
    finish_demotion(live_, options_, moves.pinned, plan_);
    disown_unmanaged();
    report_orphans();

    const auto is_move = [](const Action& action) {
      return std::holds_alternative<Reassign>(action);
    };
    if (std::ranges::any_of(plan_.actions(), is_move)) {
      add_move_summary();
    } else if (options_.scope.finishes_moves) {
      restore_leftover_throttles(desired_, live_, options_, plan_);
    }
    if (!options_.scope.finishes_moves) return;
    append(plan_.warnings, others_moves_warnings(resumption_, options_));
    append(plan_.warnings, unexplained_moves(desired_, live_, options_));
    remove_lapsed_heartbeats(live_, options_, plan_);
  }

  // Only the owner's manifests can tell which of a resource's waivers have been removed.
  bool tracks_waivers(const ResourceDiff& diff) const {
    const auto owner = recorded_owner(diff.resource, live_);
    return !options_.scope.resources && !diff.unreadable && !live_.store_denied && owner &&
           (!*owner || *owner == diff.owner);
  }

  Approval add_change(EvaluatedDiff& item, PlannedMoves& moves, const RuleContext& context) {
    const ResourceDiff& diff = item.diff;
    const std::string& name = diff.resource.name;
    const bool is_topic = diff.topic.spec != nullptr;
    if (!item.is_approved()) {
      report(item);
      return Approval::held_back;
    }
    if (is_topic && moves.held_back.contains(name)) return Approval::held_back;

    Reassign* reassign = is_topic ? find_in(moves.actions, name) : nullptr;
    if (reassign) record_waivers(item.verdict.warnings, *reassign);
    PlacementResult<std::vector<Action>> actions;
    if (diff.kind) {
      const ActionContext inputs{
          .state = live_,
          .options = options_,
          .placer = [this]() -> ReplicaPlacer& { return placer(); },
          .changed_defaults = changed_defaults_,
          .allowed = diff.deletes() ? allowed_rules(diff, context) : std::set<Rule>(),
          .accepted_losses = item.verdict.accepted_losses,
          .reassign = reassign,
          .pruned = orphans_.verified.contains(diff.resource),
          .plan_adds_replicas = adds_replicas_};
      actions = type_of(diff.resource.kind).actions(diff, inputs);
    }
    if (!actions) {
      refuse_placement(diff, actions.error(), moves);
      return Approval::held_back;
    }
    if (reassign) {
      if (!diff.kind || diff.deletes()) actions->emplace(actions->begin(), std::move(*reassign));
      append(item.verdict.used_waivers, std::move(moves.used_waivers[name]));
      moves.actions.erase(name);
    }
    add_ownership(diff, live_, *actions);
    for (const auto store_update : {placement_update, type_of(diff.resource.kind).store_update}) {
      if (auto update = store_update ? store_update(diff, live_) : std::nullopt)
        plan_.store_updates.push_back(std::move(*update));
    }
    if (!actions->empty()) {
      plan_.changes.push_back(
          {diff.resource, diff.kind.value_or(ChangeKind::update), std::move(*actions)});
    }
    report(item);
    return Approval::granted;
  }

  void refuse_placement(const ResourceDiff& diff, const PlacementError& why, PlannedMoves& moves) {
    const std::string& name = diff.resource.name;
    plan_.refusals.push_back({diff.resource, why.rule,
                              fmt::format("'{}' cannot be placed: {}", name, why.message), why.hint,
                              diff.topic.where_replicas()});
    Reassign* reassign = find_in(moves.actions, name);
    // A move that only a drain asks for goes ahead, unless the rules assumed the new config for it.
    if (!reassign || (!diff.topic.moves && diff.config_changes.empty())) return;
    if (!reassign->resumed) {
      moves.actions.erase(name);
      return;
    }
    // The refusal holds back new moves, but an earlier run's moves must still be finished.
    *reassign = resumed_action(name, reassign->identity, resumption_.topics.at(name), options_);
  }

  // This happens even during a pause. It changes nothing in Kafka, and a stale owner entry could
  // get a resource pruned later.
  void disown_unmanaged() {
    std::map<ResourceKey, std::string> to_disown = orphans_.to_disown;
    options_.scope.for_each(desired_, [&](const auto& spec) {
      if (spec.presence == Presence::unmanaged)
        to_disown[key_of(spec)] = spec.owner.empty() ? options_.settings.owner : spec.owner;
    });
    for (const auto& [resource, owner] : to_disown) {
      auto action = disown(resource, owner, live_);
      if (!action) continue;
      plan_.add(std::move(*action));
      if (auto update = forget_placement(resource, live_))
        plan_.store_updates.push_back(std::move(*update));
    }
  }

  void report_orphans() {
    const auto list = [&](const ResourceKey& resource, std::string_view advice) {
      if (resource.kind == ResourceKind::topic) plan_.orphans.push_back(resource.name);
      plan_.warnings.push_back(
          {resource, fmt::format("{} is an orphan: owned, but no longer declared; {}",
                                 subject_of(resource), advice)});
    };
    for (const auto& [resource, owner] : orphans_.verified) {
      if (!pruned_) list(resource, "--prune deletes it, and state: unmanaged lets go of it");
    }
    for (const auto& [resource, owner] : orphans_.unverified)
      list(resource, "it cannot be told from a namesake, so only state: absent deletes it");
  }

  void lift_waived_disk_limits() {
    for (const Action& action : plan_.actions()) {
      const auto* reassign = std::get_if<Reassign>(&action);
      if (!reassign || !contains(reassign->allowed, to_string(Rule::disk_full))) continue;
      for (const Move& move : reassign->moves) {
        for (const BrokerId id : move.added()) plan_.disk_limits.erase(id);
      }
    }
  }

  void add_move_summary() {
    plan_.loads = broker_loads(live_, plan_);
    add_move_sizes(live_, plan_);
    plan_.disk_limits = disk_limits(live_, options_.settings.max_disk_use);
    lift_waived_disk_limits();
    // A resumed move keeps its own rate, so the plan shows the lowest.
    std::optional<int64_t> lowest;
    for (const Action& action : plan_.actions()) {
      const auto* reassign = std::get_if<Reassign>(&action);
      if (reassign && reassign->throttle != 0)
        lowest = std::min(lowest.value_or(*reassign->throttle), *reassign->throttle);
    }
    plan_.throttle.bytes_per_second = lowest.value_or(0);
    for (const auto& [name, topic] : projected_state_.topics) {
      for (const auto& [partition, target] : topic.moving) {
        plan_.throttle.shared.insert(target.begin(), target.end());
        if (partition < 0 || partition >= count_of(topic.assignment)) continue;
        plan_.throttle.shared.insert(topic.assignment[partition].begin(),
                                     topic.assignment[partition].end());
      }
    }
  }

  void sort_by_resource() {
    std::ranges::stable_sort(plan_.refusals, std::less(), &Refusal::resource);
    std::ranges::stable_sort(plan_.warnings, std::less(), &Warning::resource);

    std::ranges::stable_sort(plan_.changes, std::less(), &ResourceChange::resource);
    for (ResourceChange& change : std::exchange(plan_.changes, {})) {
      if (!plan_.changes.empty() && plan_.changes.back().resource == change.resource) {
        append(plan_.changes.back().actions, std::move(change.actions));
      } else {
        plan_.changes.push_back(std::move(change));
      }
    }
  }

  WithheldOverrides& withheld_;
  const Orphans orphans_;
  const std::optional<Desired> pruned_;
  const Desired& desired_;
  const State& live_;
  const PlanOptions& options_;
  const Resumption resumption_;
  const State& projected_state_;
  std::optional<ReplicaPlacer> placer_;
  std::set<std::string> changed_defaults_;
  bool adds_replicas_ = false;
  Plan plan_;
};

}  // namespace

// Which overrides are held back is only known once the plan is made. If a change of the brokers'
// defaults has to wait for one of them, the plan is made again without that change.
Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options) {
  WithheldOverrides withheld;
  while (true) {
    Plan plan = Planner(desired, state, options, withheld).plan();
    const auto has_to_wait = [&](const Action& action) { return withheld.hold_back(action); };
    if (std::ranges::none_of(plan.actions(), has_to_wait)) return plan;
  }
}

}  // namespace topickeeper

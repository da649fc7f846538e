#include "planner/planner.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/throttles.h"
#include "cluster/topic_name.h"
#include "planner/diff.h"
#include "planner/entities.h"
#include "planner/moves/load.h"
#include "planner/moves/move_planner.h"
#include "planner/pauses.h"
#include "planner/placement/placer.h"
#include "planner/rules/rules.h"

namespace topickeeper {
namespace {

template <typename T>
void append(std::vector<T>& to, std::vector<T> more) {
  std::ranges::move(more, std::back_inserter(to));
}

// Builds one plan: diff, rules, moves, then new partitions around the moves.
class Planner {
 public:
  Planner(const Desired& desired, const State& state, const PlanOptions& options)
      : orphans_(find_orphans(desired, state, options)),
        pruned_(with_pruned(desired, orphans_, options)),
        desired_(pruned_ ? *pruned_ : desired),
        live_(state),
        options_(options),
        resumption_(resume_moves(desired_, state, options)),
        outlook_(resumption_.outlook ? *resumption_.outlook : state),
        pauses_(state, options),
        placer_(outlook_, options.drained()),
        plan_{state.cluster_id} {}

  Plan plan() && {
    if (live_.write_block) plan_.warnings.push_back({{}, live_.write_block->message});
    if (!live_.records_denied.empty()) {
      plan_.warnings.push_back(
          {{}, "owners and unfinished moves are unknown: " + live_.records_denied});
    }
    const std::vector<TopicDiff> approved = approved_diffs();
    PlannedMoves moves =
        plan_moves({desired_, live_, outlook_, resumption_, options_, approved}, placer_);
    append(plan_.refusals, std::move(moves.refusals));
    plan_.actions.reserve(std::ranges::count_if(approved, &TopicDiff::changes_anything));
    for (const TopicDiff& diff : approved) {
      if (moves.held_back.contains(diff.spec.name)) continue;
      auto reassign = moves.actions.extract(diff.spec.name);
      add_actions(diff, reassign ? &reassign.mapped() : nullptr);
    }
    for (auto& [name, reassign] : moves.actions) plan_.actions.emplace_back(std::move(reassign));
    let_go();
    plan_entities(desired_, live_, options_, plan_);
    const auto is_move = [](const Action& action) {
      return std::holds_alternative<Reassign>(action);
    };
    if (std::ranges::any_of(plan_.actions, is_move)) {
      describe_moves();
    } else {
      restore_leftover_throttles();
    }
    if (!std::ranges::is_sorted(plan_.actions, std::less(), resource_of<Action>)) {
      std::ranges::stable_sort(plan_.actions, std::less(), resource_of<Action>);
    }
    std::ranges::stable_sort(plan_.refusals, std::less(), &Refusal::resource);
    std::ranges::stable_sort(plan_.warnings, std::less(), &Warning::resource);
    return std::move(plan_);
  }

 private:
  void warn(const TopicDiff& diff, std::string message) {
    plan_.warnings.push_back({topic_key(diff.spec.name), std::move(message)});
  }

  std::vector<TopicDiff> approved_diffs() {
    std::vector<TopicDiff> diffs;
    diffs.reserve(desired_.topics.size());
    for (const TopicSpec& spec : desired_.topics) {
      if (spec.presence == Presence::unmanaged || !options_.selects(spec.name)) continue;
      diffs.push_back(diff_topic(spec, outlook_, options_.settings));
    }
    const RuleContext context = rule_context(outlook_, resumption_, orphans_, options_, diffs);
    std::vector<TopicDiff> approved;
    approved.reserve(diffs.size());
    for (TopicDiff& diff : diffs) {
      if (approve(diff, context)) approved.push_back(std::move(diff));
    }
    return approved;
  }

  bool approve(TopicDiff& diff, const RuleContext& context) {
    const std::string& name = diff.spec.name;
    if (const std::string paused = pauses_.describe(name, &diff.spec); !paused.empty()) {
      if (diff.changes_anything()) {
        const std::string& drift = plan_.paused[topic_key(name)] = describe_drift(diff);
        warn(diff, fmt::format("'{}' is {}, so this stays as it is: {}", name, paused, drift));
      }
      return false;
    }
    Verdict verdict = judge(diff, context);
    if (verdict.refusals.empty()) {
      if (diff.live && !diff.live->moving.empty()) {
        warn(diff, fmt::format("someone else's move of {} of '{}' is in progress",
                               counted(count_of(diff.live->moving), "partition"), name));
      }
      if (!verdict.warnings.empty()) consents_[name] = std::move(verdict.warnings);
      return true;
    }
    const bool waits = verdict.refusals.front().rule == Rule::busy && (diff.moves || diff.grows);
    append(plan_.refusals, std::move(verdict.refusals));
    if (!waits || diff.config_changes.empty()) return false;
    // A move under way holds back other moves and growth, but not the config changes beside them.
    diff.moves = diff.grows = false;
    return approve(diff, context);
  }

  Placed<Assignment> place_new_partitions(const TopicDiff& diff, const Assignment& existing) const {
    if (!diff.creates && !diff.grows) return {};
    const TopicSpec& spec = diff.spec;
    if (spec.assignment) {
      Assignment added(spec.assignment->value.begin() + count_of(existing),
                       spec.assignment->value.end());
      return placer_.check_explicit(added).map([&] { return std::move(added); });
    }
    return placer_
        .eligible(spec.brokers ? &spec.brokers->value : nullptr,
                  diff.replication_factor.value_or(1))
        .map([&](const std::vector<BrokerId>& pool) {
          if (options_.lets_broker_place(spec, live_)) return Assignment();
          return placer_.place(existing, *diff.partitions - count_of(existing),
                               *diff.replication_factor, pool);
        });
  }

  void add_actions(const TopicDiff& diff, Reassign* reassign) {
    const std::string& name = diff.spec.name;
    Assignment existing = diff.live ? live_.topics.at(name).assignment : Assignment();
    if (reassign) {
      for (const Move& move : reassign->moves) existing[move.partition] = move.to;
    }
    Placed<Assignment> added = place_new_partitions(diff, existing);
    if (!added) {
      plan_.refusals.push_back(
          {topic_key(name), added.error().rule,
           fmt::format("'{}' cannot be placed: {}", name, added.error().message),
           added.error().hint, diff.where_replicas()});
      if (reassign && !diff.moves) {
        plan_.actions.emplace_back(std::move(*reassign));
      } else if (reassign && reassign->resumed) {
        // The refusal holds back new moves, but not the clearing up after old ones.
        const Unfinished& earlier = resumption_.topics.at(name);
        plan_.actions.emplace_back(
            Reassign{name, reassign->identity, earlier.running, true, earlier.moved});
      }
      return;
    }
    placer_.record(*added);
    append(plan_.warnings, value_in(consents_, name).value_or(std::vector<Warning>()));

    OwnershipActions ownership = ownership_actions(diff, live_, options_);
    append(plan_.actions, std::move(ownership.before));

    // Configs go first, since a move may take hours. But min.insync.replicas may rise only once
    // the replicas for it are there.
    std::vector<ConfigChange> before = diff.config_changes;
    std::vector<ConfigChange> after;
    const auto min_isr = std::ranges::find(before, "min.insync.replicas", &ConfigChange::key);
    if (reassign && min_isr != before.end() &&
        live_.min_in_sync(diff.config) > live_.min_in_sync(diff.live->config)) {
      after.push_back(*min_isr);
      before.erase(min_isr);
    }
    if (!before.empty()) {
      plan_.actions.emplace_back(
          AlterConfig{topic_key(name), diff.live->identity, before, diff.live->config});
    }
    if (reassign) plan_.actions.emplace_back(std::move(*reassign));
    if (diff.creates) {
      plan_.actions.emplace_back(CreateTopic{name, diff.partitions.value_or(0),
                                             diff.replication_factor.value_or(0), std::move(*added),
                                             diff.config});
    } else if (diff.grows) {
      plan_.actions.emplace_back(AddPartitions{name, diff.live->identity, std::move(existing),
                                               *diff.partitions - diff.live_partitions(),
                                               std::move(*added)});
      warn(diff, fmt::format(
                     "with {} partitions instead of {}, keys of '{}' will map to other partitions",
                     *diff.partitions, diff.live_partitions(), name));
    } else if (diff.deletes) {
      plan_.actions.emplace_back(deletion(diff));
    }
    if (!after.empty()) {
      plan_.actions.emplace_back(AlterConfig{topic_key(name), diff.live->identity, after,
                                             with_changes(diff.live->config, before)});
    }
    append(plan_.actions, std::move(ownership.after));
  }

  DeleteTopic deletion(const TopicDiff& diff) const {
    const std::string& name = diff.spec.name;
    const auto allowed = [&](Rule rule) {
      return options_.allows(rule) ||
             std::ranges::count(diff.spec.allow, rule, &Allowance::rule) > 0;
    };
    std::string note = std::ranges::binary_search(orphans_.proven, name) ? "no longer declared"
                                                                         : "declared absent";
    if (const TopicUsage* usage = find_in(live_.usage, name)) {
      note += fmt::format("; it {}, and {}", usage->describe_records(), usage->describe_readers());
    }
    return {name,
            diff.live->identity,
            diff.live_partitions(),
            allowed(Rule::delete_nonempty),
            allowed(Rule::delete_in_use),
            note};
  }

  // Even in a pause, since it changes no topic and a record left behind could get one pruned:
  // releases what is no longer this owner's, and lists what it still holds but does not declare.
  void let_go() {
    std::vector<std::string> released = orphans_.gone;
    for (const TopicSpec& spec : desired_.topics) {
      if (spec.presence == Presence::unmanaged && options_.selects(spec.name))
        released.push_back(spec.name);
    }
    for (const std::string& name : released) {
      if (auto action = release(topic_key(name), live_, options_))
        plan_.actions.emplace_back(std::move(*action));
    }
    const auto list = [&](const std::vector<std::string>& names, std::string_view advice) {
      for (const std::string& name : names) {
        plan_.orphans.push_back(name);
        plan_.warnings.push_back(
            {topic_key(name),
             fmt::format("'{}' is an orphan: owned, but no longer declared; {}", name, advice)});
      }
    };
    if (!pruned_) list(orphans_.proven, "--prune deletes it, and state: unmanaged lets go of it");
    list(orphans_.unproven, "it cannot be told from a namesake, so only state: absent deletes it");
  }

  void describe_moves() {
    plan_.loads = broker_loads(live_, plan_.actions);
    weigh_moves(live_, plan_);
    plan_.throttle.bytes_per_second = options_.settings.throttle;
    for (const auto& [name, topic] : outlook_.topics) {
      for (const auto& [partition, target] : topic.moving) {
        plan_.throttle.shared.insert(target.begin(), target.end());
        if (partition < 0 || partition >= count_of(topic.assignment)) continue;
        plan_.throttle.shared.insert(topic.assignment[partition].begin(),
                                     topic.assignment[partition].end());
      }
    }
  }

  // A recorded move that is only waiting may wait for ever, and needs no throttle meanwhile.
  bool throttles_may_be_in_use() const {
    return std::ranges::any_of(records_in(live_.records, move_records), [&](const auto& record) {
      const Unfinished* unfinished = find_in(resumption_.topics, record.first);
      return !unfinished || !unfinished->running.empty();
    });
  }

  void restore_leftover_throttles() {
    if (throttles_may_be_in_use()) return;
    for (const ResourceKey& resource : throttled_resources(live_)) {
      if (pauses_.cover(resource.name, nullptr)) continue;
      if (auto writes = restore_throttles(resource, live_)) {
        plan_.actions.emplace_back(RestoreThrottles{resource, std::move(*writes)});
      } else {
        plan_.warnings.push_back(
            {resource, "a throttle of an earlier move is still set: " + writes.error().message});
      }
    }
  }

  const Orphans orphans_;
  const std::optional<Desired> pruned_;
  const Desired& desired_;
  const State& live_;
  const PlanOptions& options_;
  const Resumption resumption_;
  const State& outlook_;
  const Pauses pauses_;
  Placer placer_;
  ByName<std::vector<Warning>> consents_;  // shown only if the topic's changes go ahead
  Plan plan_;
};

}  // namespace

bool PlanOptions::selects(std::string_view topic) const {
  return only.empty() || matches_any_glob(only, topic);
}

bool PlanOptions::allows(Rule rule) const {
  return can_be_allowed(rule) && (command_line_consents || settings.allow.contains(rule));
}

bool PlanOptions::is_internal(std::string_view topic) const {
  return is_internal_topic(topic) || topic == settings.store_topic;
}

std::set<BrokerId> PlanOptions::drained() const {
  std::set<BrokerId> brokers = settings.drain;
  for (const auto& [old_id, new_id] : replacements) brokers.insert(old_id);
  return brokers;
}

bool PlanOptions::lets_broker_place(const TopicSpec& spec, const State& state) const {
  return state.abilities.places_replicas && !spec.assignment && !spec.brokers && drained().empty();
}

Needs needs(const Desired& desired, const State& state, const PlanOptions& options) {
  Needs wanted{.health = movable_topics(desired, state, options)};
  wanted.sizes = wanted.health;
  wanted.resources = entities_to_read(desired, state, options);
  wanted.defaults = !desired.entities.empty();
  const Orphans orphans = find_orphans(desired, state, options);
  if (options.settings.prune) wanted.usage = orphans.proven;
  std::vector<std::string> unseen = orphans.gone;
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence == Presence::unmanaged || !options.selects(spec.name)) continue;
    const bool exists = state.topics.contains(spec.name);
    if (!exists && state.abilities.hides_topics) unseen.push_back(spec.name);
    if (spec.presence == Presence::absent) {
      if (exists) wanted.usage.push_back(spec.name);
    } else if (!wanted.defaults) {
      wanted.defaults = diff_topic(spec, state, options.settings).changes_anything();
    }
  }
  // Being left out of a listing does not prove that a topic is missing.
  if (state.abilities.hides_topics) {
    for (const auto& [name, record] : records_in(state.records, move_records)) {
      if (!state.topics.contains(name)) unseen.push_back(name);
    }
    std::ranges::transform(unseen, std::back_inserter(wanted.resources), topic_key);
  }
  for (const ResourceKey& resource : throttled_resources(state)) {
    if (resource.kind == ResourceKind::broker) wanted.resources.push_back(resource);
  }
  return wanted;
}

Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options) {
  return Planner(desired, state, options).plan();
}

}  // namespace topickeeper

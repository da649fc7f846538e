#include "planner/planner.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/diff.h"
#include "planner/placement/placer.h"
#include "planner/rules/rules.h"

namespace topickeeper {
namespace {

std::vector<TopicDiff> diff_topics(const Desired& desired, const State& state,
                                   const PlanOptions& options) {
  std::vector<TopicDiff> diffs;
  diffs.reserve(desired.topics.size());
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence == Presence::unmanaged || !options.selects(spec.name)) continue;
    diffs.push_back(diff_topic(spec, state, options.settings));
  }
  return diffs;
}

Placed<Assignment> place_new_partitions(const TopicDiff& diff, const Placer& placer) {
  if (diff.moves) {
    return tl::unexpected(Unplaceable{Rule::placement, "moving replicas is not supported yet",
                                      "declare the replicas that the topic has today"});
  }
  if (!diff.creates && !diff.grows) return {};
  const TopicSpec& spec = diff.spec;
  if (spec.assignment) {
    const Assignment& declared = spec.assignment->value;
    const Assignment added(declared.begin() + diff.live_partitions(), declared.end());
    return placer.check_explicit(added).map([&] { return added; });
  }
  return placer.eligible(spec.brokers ? &spec.brokers->value : nullptr, *diff.replication_factor)
      .map([&](const std::vector<BrokerId>& pool) {
        return placer.place(diff.live ? diff.live->assignment : Assignment(),
                            *diff.partitions - diff.live_partitions(), *diff.replication_factor,
                            pool);
      });
}

void add_actions(const TopicDiff& diff, Assignment added, Plan& plan) {
  const std::string& name = diff.spec.name;
  if (diff.creates) {
    plan.actions.emplace_back(CreateTopic{name, *diff.partitions, *diff.replication_factor,
                                          std::move(added), diff.config});
    return;
  }
  if (diff.deletes) {
    plan.actions.emplace_back(DeleteTopic{name, diff.live->identity, diff.live_partitions()});
  }
  if (diff.grows) {
    plan.actions.emplace_back(
        AddPartitions{name, diff.live->identity, diff.live->assignment, std::move(added)});
    plan.warnings.push_back(
        {topic_key(name),
         fmt::format("with {} partitions instead of {}, keys of '{}' will map to other partitions",
                     *diff.partitions, diff.live_partitions(), name)});
  }
  if (!diff.config_changes.empty()) {
    plan.actions.emplace_back(
        AlterConfig{topic_key(name), diff.live->identity, diff.config_changes, diff.live->config});
  }
}

// Someone else's move holds back growth, but not the config changes beside it.
void keep_config_changes(const TopicDiff& diff, const RuleContext& context, Plan& plan) {
  TopicDiff configs_only = diff;
  configs_only.grows = configs_only.moves = false;
  configs_only.replication_factor = count_of(diff.live->settled_assignment().front());
  Verdict verdict = judge(configs_only, context);
  std::ranges::move(verdict.refusals, std::back_inserter(plan.refusals));
  if (!verdict.refusals.empty()) return;
  std::ranges::move(verdict.warnings, std::back_inserter(plan.warnings));
  add_actions(configs_only, {}, plan);
}

}  // namespace

bool PlanOptions::selects(std::string_view topic) const {
  return only.empty() || matches_any_glob(only, topic);
}

Needs needs(const Desired& desired, const State& state, const PlanOptions& options) {
  Needs wanted;
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence == Presence::absent && options.selects(spec.name) &&
        state.topics.contains(spec.name)) {
      wanted.usage.push_back(spec.name);
    }
  }
  return wanted;
}

Plan make_plan(const Desired& desired, const State& state, const PlanOptions& options) {
  Plan plan{state.cluster_id};
  if (state.write_block) plan.warnings.push_back({{}, state.write_block->message});
  const std::vector<TopicDiff> diffs = diff_topics(desired, state, options);
  const RuleContext context = rule_context(state, options, diffs);
  Placer placer(state, {});

  for (const TopicDiff& diff : diffs) {
    const ResourceKey resource = topic_key(diff.spec.name);
    if (diff.spec.paused) {
      if (!diff.changes_anything()) continue;
      plan.warnings.push_back({resource, fmt::format("'{}' is paused, so this stays as it is: {}",
                                                     resource.name, describe_drift(diff))});
      continue;
    }
    const bool moving = diff.live && !diff.live->moving.empty();
    Verdict verdict = judge(diff, context);
    if (!verdict.refusals.empty()) {
      const bool waits = moving && !diff.live->deleting && verdict.refusals[0].rule == Rule::busy;
      std::ranges::move(verdict.refusals, std::back_inserter(plan.refusals));
      if (waits && !diff.config_changes.empty()) keep_config_changes(diff, context, plan);
      continue;
    }
    if (moving) {
      plan.warnings.push_back(
          {resource,
           fmt::format("a move of {} of '{}' is in progress",
                       counted(count_of(diff.live->moving), "partition"), resource.name)});
    }
    Placed<Assignment> added = place_new_partitions(diff, placer);
    if (!added) {
      plan.refusals.push_back(
          {resource, added.error().rule,
           fmt::format("'{}' cannot be placed: {}", resource.name, added.error().message),
           added.error().hint, diff.where_replicas()});
      continue;
    }
    placer.record(*added);
    std::ranges::move(verdict.warnings, std::back_inserter(plan.warnings));
    add_actions(diff, std::move(*added), plan);
  }
  return plan;
}

}  // namespace topickeeper

#include "planner/base_revision.h"

#include <algorithm>
#include <numeric>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "planner/rules/rules.h"

namespace topickeeper {
namespace {

// What asks for a topic's placement. The brokers chosen also depend on the rest of the plan.
std::string placement_asked(const std::string& topic, const PlannedRevision& revision) {
  const std::set<BrokerId> drained = revision.options.drained();
  std::string text = to_string(Replicas(drained.begin(), drained.end()));
  const TopicSpec* spec = revision.desired.find(topic);
  if (!spec) return text;
  if (spec->replication_factor) text += std::to_string(spec->replication_factor->value);
  if (spec->brokers) text += to_string(spec->brokers->value);
  for (const Replicas& replicas : spec->assignment ? spec->assignment->value : Assignment())
    text += to_string(replicas);
  return text;
}

// The separate things that an action does, in words that are equal when the things are.
std::vector<std::string> effects_of(const Action& action, const PlannedRevision& revision) {
  const ResourceKey resource = resource_of(action);
  std::vector<std::string> effects;
  const auto add = [&](const std::string& what) {
    effects.push_back(fmt::format("{} {} {}", type_name(action), to_string(resource), what));
  };
  const auto add_changes = [&](const std::vector<ConfigChange>& changes) {
    for (const ConfigChange& change : changes)
      add(change.key + (change.to ? "=" + *change.to : ""));
  };
  std::visit(Overloaded{
                 [&](const CreateTopic& create) {
                   add(fmt::format("{} {} {}", create.partitions, create.config.size(),
                                   placement_asked(create.topic, revision)));
                   add_changes(diff_configs({}, create.config));
                 },
                 [&](const AddPartitions& grow) { add(std::to_string(grow.count)); },
                 [&](const AlterConfig& alter) { add_changes(alter.changes); },
                 [&](const Reassign& reassign) { add(placement_asked(reassign.topic, revision)); },
                 [&](const Claim& claim) { add(claim.owner); },
                 [&](const auto&) { add(""); },
             },
             action);
  return effects;
}

template <typename Item>
std::vector<Origin> origins_by_message(const std::vector<Item>& branch,
                                       const std::vector<Item>& base) {
  std::set<std::string_view> known;
  for (const Item& item : base) known.insert(item.message);
  std::vector<Origin> origins;
  origins.reserve(branch.size());
  for (const Item& item : branch)
    origins.push_back(known.contains(item.message) ? Origin::existing : Origin::branch);
  return origins;
}

std::vector<std::string> removed_topics(const Desired& branch, const Desired& base) {
  std::vector<std::string> removed;
  for (const TopicSpec& spec : base.topics) {
    if (spec.presence == Presence::present && !branch.find(spec.name)) removed.push_back(spec.name);
  }
  return removed;
}

// A count that the base omits is taken to be what the branch says, since it cannot be known.
TopicState as_if_applied(const TopicSpec& before, const TopicSpec* after) {
  const auto count = [&](std::optional<Located<int>> TopicSpec::*field) {
    if (before.*field) return (before.*field)->value;
    return after && after->*field ? (after->*field)->value : 1;
  };
  Replicas replicas(count(&TopicSpec::replication_factor));
  std::iota(replicas.begin(), replicas.end(), 0);
  TopicState topic{.assignment = before.assignment
                                     ? before.assignment->value
                                     : Assignment(count(&TopicSpec::partitions), replicas)};
  for (const auto& [key, declared] : before.config.values) topic.config[key] = declared.value;
  return topic;
}

State as_if_applied(const Desired& base, const Desired& branch) {
  State state;
  for (const TopicSpec& spec : base.topics) {
    if (spec.presence != Presence::present) continue;
    const TopicState& topic = state.topics[spec.name] = as_if_applied(spec, branch.find(spec.name));
    for (const Replicas& replicas : topic.assignment) {
      for (const BrokerId id : replicas) state.brokers[id];
    }
  }
  for (const char* key : {"retention.ms", "retention.bytes", "cleanup.policy"})
    state.defaults.config[key] = *builtin_default(key);
  return state;
}

}  // namespace

Origins find_origins(const PlannedRevision& branch, const PlannedRevision& base) {
  std::set<std::string> known;
  for (const Action& action : base.plan.actions) {
    for (std::string& effect : effects_of(action, base)) known.insert(std::move(effect));
  }
  Origins origins{.refusals = origins_by_message(branch.plan.refusals, base.plan.refusals),
                  .warnings = origins_by_message(branch.plan.warnings, base.plan.warnings),
                  .removed = removed_topics(branch.desired, base.desired)};
  for (const Action& action : branch.plan.actions) {
    const auto is_known = [&](const std::string& effect) { return known.contains(effect); };
    origins.actions.push_back(std::ranges::all_of(effects_of(action, branch), is_known)
                                  ? Origin::existing
                                  : Origin::branch);
  }
  // A refusal that was there already may now also hold back something that the branch asks for.
  for (size_t i = 0; i < origins.refusals.size(); ++i) {
    const std::string& name = branch.plan.refusals[i].resource.name;
    const TopicSpec* now = branch.desired.find(name);
    const TopicSpec* before = base.desired.find(name);
    if (now && (!before || !asks_the_same(*before, *now))) origins.refusals[i] = Origin::branch;
  }
  return origins;
}

Plan check_offline(const Desired& desired, const Desired* base, const PlanOptions& options) {
  std::set<Rule> checked = {Rule::policy};
  if (base)
    checked.insert({Rule::partition_shrink, Rule::data_loss, Rule::reduce_replication,
                    Rule::protected_topic, Rule::name_collision});
  const State state = base ? as_if_applied(*base, desired) : State();
  std::vector<TopicDiff> diffs;
  for (const TopicSpec& spec : desired.topics) {
    if (spec.presence != Presence::unmanaged)
      diffs.push_back(diff_topic(spec, state, options.settings));
  }
  const Resumption no_moves;
  const Orphans no_orphans;
  const RuleContext context = rule_context(state, no_moves, no_orphans, options, diffs);

  Plan plan;
  for (const TopicDiff& diff : diffs) {
    Verdict verdict = judge(diff, context);
    std::ranges::copy_if(verdict.refusals, std::back_inserter(plan.refusals),
                         [&](const Refusal& r) { return checked.contains(r.rule); });
    std::ranges::copy_if(verdict.warnings, std::back_inserter(plan.warnings),
                         [&](const Warning& w) { return checked.contains(*w.allowed); });
  }
  for (const std::string& name :
       base ? removed_topics(desired, *base) : std::vector<std::string>()) {
    plan.warnings.push_back({topic_key(name), fmt::format("'{}' is no longer declared", name)});
  }
  return plan;
}

bool has_own_actions(const Plan& plan) {
  return plan.origins ? contains(plan.origins->actions, Origin::branch) : !plan.actions.empty();
}

bool has_own_refusals(const Plan& plan) {
  return plan.origins ? contains(plan.origins->refusals, Origin::branch) : !plan.refusals.empty();
}

}  // namespace topickeeper

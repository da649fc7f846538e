#include "base/lookup.h"
#include "base/text.h"
#include "planner/owners.h"
#include "planner/rules/checks.h"
#include "spec/owners/boundary.h"

namespace topickeeper::checks {
namespace {

struct BudgetUse {
  int64_t topics = 0;
  int64_t partitions = 0;
};

// Undeclared topics count too, or removing a declaration would free the budget. So does a topic
// that the plan deletes, because the delete may be refused or delayed.
ByName<BudgetUse> live_budget_use(const Desired& desired, const State& state,
                                  const Settings& settings) {
  ByName<BudgetUse> uses;
  for (const auto& [name, topic] : state.topics) {
    std::string owner = current_owner(topic_key(name), desired, state, settings);
    BudgetUse& use = uses[owner.empty() ? boundary_owner(topic_key(name), settings) : owner];
    ++use.topics;
    use.partitions += count_of(topic.assignment);
  }
  return uses;
}

}  // namespace

ByName<std::string> find_over_budget(std::span<const ResourceDiff> diffs, const Desired& desired,
                                     const State& state, const Settings& settings) {
  ByName<std::string> reasons;
  std::optional<ByName<BudgetUse>> uses;
  for (const ResourceDiff& diff : diffs) {
    if (!diff.topic.spec || !(diff.creates() || diff.topic.grows)) continue;
    const auto* owner = accountable_owner(diff, settings);
    const Budget budget = owner ? owner->second.budget : Budget();
    if (!budget.topics && !budget.partitions) continue;
    if (!uses) uses = live_budget_use(desired, state, settings);
    BudgetUse& use = (*uses)[owner->first];
    const BudgetUse after{
        use.topics + diff.creates(),
        use.partitions + diff.topic.partitions.value_or(1) - diff.topic.live_partitions()};
    const auto exceed = [&](int64_t count, std::string_view noun, int limit) {
      reasons[diff.resource.name] = fmt::format("'{}' would have {}, above its budget of {}",
                                                owner->first, counted(count, noun), limit);
    };
    if (diff.creates() && budget.topics && after.topics > *budget.topics) {
      exceed(after.topics, "topic", *budget.topics);
    } else if (budget.partitions && after.partitions > *budget.partitions) {
      exceed(after.partitions, "partition", *budget.partitions);
    } else {
      use = after;
    }
  }
  return reasons;
}

RuleViolations budget(const ResourceDiff& diff, const RuleContext& context) {
  const std::string* why = find_in(context.over_budget, diff.resource.name);
  if (!why || !(diff.creates() || diff.topic.grows)) return {};
  return {{fmt::format("{} breaks the policy: {}", diff.subject(), *why),
           "delete a topic first, or raise the owner's budget in topickeeper.yaml",
           diff.topic.where_partitions(), "budget"}};
}

}  // namespace topickeeper::checks

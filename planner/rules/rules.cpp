#include "planner/rules/rules.h"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "base/lookup.h"
#include "cluster/topic_name.h"
#include "planner/rules/checks.h"

namespace topickeeper {
namespace {

struct SafetyRule {
  Rule rule;
  Objections (*check)(const TopicDiff&, const RuleContext&);
  bool final = false;  // if it objects, what the later rules would say is beside the point
};

constexpr auto safety_rules = std::to_array<SafetyRule>({
    {Rule::internal_topic, checks::internal_topic, true},
    {Rule::unreadable, checks::unreadable, true},
    {Rule::protected_topic, checks::protected_topic, true},
    {Rule::busy, checks::busy, true},
    {Rule::other_owner, checks::other_owner},
    {Rule::name_collision, checks::name_collision},
    {Rule::incomplete, checks::incomplete},
    {Rule::partition_shrink, checks::partition_shrink},
    {Rule::invalid_config, checks::invalid_config},
    {Rule::policy, checks::policy},
    {Rule::reduce_replication, checks::reduce_replication},
    {Rule::min_isr, checks::min_isr},
    {Rule::data_loss, checks::data_loss},
    {Rule::mass_delete, checks::mass_delete},
    {Rule::delete_nonempty, checks::delete_nonempty},
    {Rule::delete_in_use, checks::delete_in_use},
});

bool consented(Rule rule, const Objection& objection, const std::vector<Allowance>& allowed,
               const PlanOptions& options) {
  if (!can_be_allowed(rule)) return false;
  if (objection.needs_named_consent ? options.settings.allow.contains(rule) : options.allows(rule))
    return true;
  return std::ranges::any_of(allowed, [&](const Allowance& allowance) {
    const auto names_it = [&](const std::string& live) {
      return same_config_value(objection.key, live, allowance.from);
    };
    return allowance.rule == rule &&
           (objection.key.empty() || (allowance.key == objection.key &&
                                      std::ranges::any_of(objection.live_values, names_it)));
  });
}

std::string how_to_allow(Rule rule, const Objection& objection) {
  if (!objection.where.file) return fmt::format("to go ahead, pass --allow {}", to_string(rule));
  if (objection.key.empty()) {
    return fmt::format("to go ahead, pass --allow {0} or add to its entry: allow: [{0}]",
                       to_string(rule));
  }
  const std::string& live = objection.live_values.front();
  std::string from = human_config_value(objection.key, live);
  if (from.empty()) from = live;
  if (from.empty() || from.find(',') != std::string::npos) from = fmt::format("\"{}\"", from);
  return fmt::format(
      "to go ahead, pass --allow {0} or add to its entry: allow: [{{rule: {0}, key: {1}, from: "
      "{2}}}]",
      to_string(rule), objection.key, from);
}

}  // namespace

RuleContext rule_context(const State& state, const Resumption& resumption, const Orphans& orphans,
                         const PlanOptions& options, const std::vector<TopicDiff>& diffs) {
  RuleContext context{state, resumption, orphans, options};
  std::unordered_map<std::string, std::string_view> first_of_form;
  for (const TopicDiff& diff : diffs) {
    if (!diff.creates) continue;
    const std::string& name = diff.spec.name;
    const auto [first, alone] = first_of_form.emplace(collision_form(name), name);
    if (alone) continue;
    context.collisions.emplace(name, first->second);
    context.collisions.emplace(first->second, name);
  }
  if (first_of_form.empty()) return context;
  for (const auto& [name, topic] : state.topics) {
    if (const auto* first = find_in(first_of_form, collision_form(name)))
      context.collisions.emplace(*first, name);
  }
  return context;
}

void Verdict::add(const ResourceKey& resource, Rule rule, Objections objections,
                  const std::vector<Allowance>& allowed, const PlanOptions& options) {
  for (Objection& objection : objections) {
    if (consented(rule, objection, allowed, options)) {
      warnings.push_back({resource, std::move(objection.message), rule});
      continue;
    }
    if (can_be_allowed(rule))
      objection.hint += (objection.hint.empty() ? "" : "; ") + how_to_allow(rule, objection);
    refusals.push_back({resource, rule, std::move(objection.message), std::move(objection.hint),
                        std::move(objection.where)});
  }
}

Verdict judge(const TopicDiff& diff, const RuleContext& context) {
  Verdict verdict;
  const ResourceKey resource = topic_key(diff.spec.name);
  for (const auto& [rule, check, final] : safety_rules) {
    verdict.add(resource, rule, check(diff, context), diff.spec.allow, context.options);
    if (final && !verdict.refusals.empty()) break;
  }
  return verdict;
}

}  // namespace topickeeper

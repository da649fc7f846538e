#include "spec/rule.h"

#include <algorithm>
#include <array>
#include <vector>

#include <fmt/format.h>

#include "base/text.h"

namespace topickeeper {
namespace {

struct RuleName {
  Rule rule;
  std::string_view name;
  bool is_waivable;
};

constexpr auto rule_names = std::to_array<RuleName>({
    {Rule::partition_shrink, "partition-shrink", false},
    {Rule::internal_topic, "internal-topic", false},
    {Rule::name_collision, "name-collision", false},
    {Rule::placement, "placement", false},
    {Rule::invalid_config, "invalid-config", false},
    {Rule::incomplete, "incomplete", false},
    {Rule::protected_topic, "protected-topic", false},
    {Rule::policy, "policy", false},
    {Rule::busy, "busy", false},
    {Rule::unreadable, "unreadable", false},
    {Rule::data_loss, "data-loss", true},
    {Rule::min_isr, "min-isr", true},
    {Rule::reduce_replication, "reduce-replication", true},
    {Rule::delete_nonempty, "delete-nonempty", true},
    {Rule::delete_in_use, "delete-in-use", true},
    {Rule::mass_delete, "mass-delete", true},
    {Rule::other_owner, "other-owner", true},
    {Rule::internal_moves, "internal-moves", true},
    {Rule::lockout, "lockout", true},
});

const RuleName& entry_for(Rule rule) {
  return *std::ranges::find(rule_names, rule, &RuleName::rule);
}

}  // namespace

std::string_view to_string(Rule rule) { return entry_for(rule).name; }

std::optional<Rule> parse_rule(std::string_view name) {
  const auto* entry = std::ranges::find(rule_names, name, &RuleName::name);
  if (entry == rule_names.end()) return std::nullopt;
  return entry->rule;
}

bool is_waivable(Rule rule) { return entry_for(rule).is_waivable; }

std::vector<std::string_view> waivable_rule_names() {
  std::vector<std::string_view> names;
  for (const RuleName& entry : rule_names) {
    if (entry.is_waivable) names.push_back(entry.name);
  }
  return names;
}

Result<Rule> parse_waivable_rule(std::string_view name) {
  for (const RuleName& entry : rule_names) {
    if (entry.name == name && entry.is_waivable) return entry.rule;
    if (entry.name == name) return fail("nothing lifts the rule '{}'", name);
  }
  const std::vector<std::string_view> allowable = waivable_rule_names();
  const auto guess = nearest(name, allowable);
  return fail(Error{fmt::format("unknown rule '{}'", name),
                    guess ? fmt::format("did you mean '{}'?", *guess)
                          : fmt::format("choose from {}", fmt::join(allowable, ", "))});
}

}  // namespace topickeeper

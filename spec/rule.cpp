#include "spec/rule.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace topickeeper {
namespace {

enum class Waivable { no, yes };

struct RuleName {
  Rule rule;
  std::string_view name;
  Waivable waivable;
};

constexpr auto rule_names = std::to_array<RuleName>({
    {Rule::partition_shrink, "partition-shrink", Waivable::no},
    {Rule::internal_topic, "internal-topic", Waivable::no},
    {Rule::name_collision, "name-collision", Waivable::no},
    {Rule::placement, "placement", Waivable::no},
    {Rule::invalid_config, "invalid-config", Waivable::no},
    {Rule::incomplete, "incomplete", Waivable::no},
    {Rule::protected_topic, "protected-topic", Waivable::no},
    {Rule::policy, "policy", Waivable::no},
    {Rule::busy, "busy", Waivable::no},
    {Rule::unreadable, "unreadable", Waivable::no},
    {Rule::data_loss, "data-loss", Waivable::yes},
    {Rule::min_isr, "min-isr", Waivable::yes},
    {Rule::reduce_replication, "reduce-replication", Waivable::yes},
    {Rule::delete_nonempty, "delete-nonempty", Waivable::yes},
    {Rule::delete_in_use, "delete-in-use", Waivable::yes},
    {Rule::mass_delete, "mass-delete", Waivable::yes},
    {Rule::other_owner, "other-owner", Waivable::yes},
    {Rule::internal_moves, "internal-moves", Waivable::yes},
    {Rule::lockout, "lockout", Waivable::yes},
    {Rule::disk_full, "disk-full", Waivable::yes},
    {Rule::boundary, "boundary", Waivable::no},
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

bool is_waivable(Rule rule) { return entry_for(rule).waivable == Waivable::yes; }

std::vector<std::string_view> waivable_rule_names() {
  std::vector<std::string_view> names;
  for (const RuleName& entry : rule_names) {
    if (entry.waivable == Waivable::yes) names.push_back(entry.name);
  }
  return names;
}

Result<Rule> parse_waivable_rule(std::string_view name) {
  const auto rule = parse_rule(name);
  if (!rule)
    return fail(
        Error{fmt::format("unknown rule '{}'", name), suggest(name, waivable_rule_names())});
  if (!is_waivable(*rule)) return fail("nothing lifts the rule '{}'", name);
  return *rule;
}

}  // namespace topickeeper

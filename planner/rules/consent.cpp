#include "planner/rules/consent.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/discarding.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"

namespace topickeeper {
namespace {

// What the line consents to. Empty for consent that stands, such as `min-isr`.
std::string consent_item(const RuleWaiver& waiver, const ResourceDiff& diff) {
  const std::string rule(to_string(waiver.rule));
  switch (waiver.rule) {
    case Rule::data_loss:
      return sanitise(fmt::format("{}.{}.{}", rule, waiver.key, waiver.from));
    case Rule::reduce_replication: {
      const TopicSpec* spec = diff.topic.spec;
      if (!spec || !spec->replication_factor || diff.presence != Presence::present) return "";
      return fmt::format("{}.{}", rule, spec->replication_factor->value);
    }
    case Rule::delete_nonempty:
    case Rule::delete_in_use:
      return diff.presence == Presence::absent ? rule : "";
    default:
      return "";
  }
}

// Whether the resource is past the change that the line was for, whoever made that.
bool is_overtaken(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state) {
  if (waiver.rule != Rule::data_loss) return true;
  const auto live = value_in(state.config_of(diff.resource).value_or(ConfigMap()), waiver.key);
  if (waiver.from == "default") return live.has_value();
  // With no override, `from` may be the value that it inherits.
  return live ? !same_config_value(waiver.key, *live, waiver.from) : !diff.kind;
}

}  // namespace

bool is_spent(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state) {
  const std::string item = consent_item(waiver, diff);
  const std::string mark = consent_entries_of(diff.resource) + item;
  return !item.empty() &&
         (state.store_entries.contains(mark) ||
          (state.store_topic_entries && state.store_topic_entries->contains(mark)));
}

std::string to_string(const RuleWaiver& waiver) {
  if (waiver.key.empty()) return std::string(to_string(waiver.rule));
  std::string from = describe_effective(waiver.key, waiver.from);
  if (from.empty() || contains(from, ',')) from = fmt::format("\"{}\"", from);
  return fmt::format("{{rule: {}, key: {}, from: {}}}", to_string(waiver.rule), waiver.key, from);
}

void account_for_consent(const ResourceDiff& diff, std::span<const RuleWaiver* const> used,
                         Approval approval, const State& state, Plan& plan) {
  const std::string prefix = consent_entries_of(diff.resource);
  auto marks = entries_in(state.store_entries, prefix);
  std::set<std::string> seen;
  for (const RuleWaiver& waiver : diff.allow) {
    const std::string item = consent_item(waiver, diff);
    if (item.empty() || !seen.insert(item).second) continue;
    const bool spent = is_spent(waiver, diff, state);
    marks.erase(item);
    if (approval == Approval::held_back) continue;

    // A delete asks for its consent again just before the write.
    const bool needed = contains(used, &waiver) || (diff.deletes() && !spent);
    if (!needed) {
      plan.warnings.push_back(
          {diff.resource,
           fmt::format("the consent {} on {} is no longer needed; remove it from allow",
                       to_string(waiver), diff.subject())});
    }
    if (spent || !(needed || is_overtaken(waiver, diff, state))) continue;
    plan.store_updates.push_back({{store_entry_key(prefix + item), {}, marker_entry()},
                                  needed ? std::optional(diff.resource) : std::nullopt});
  }
  // This may be a rollback by hand, while a daemon still follows the revision that has the line.
  if (diff.kind && approval == Approval::granted) return;
  for (const auto& [item, data] : marks)
    plan.store_updates.push_back({{store_entry_key(prefix + item), std::string(data)}});
}

}  // namespace topickeeper

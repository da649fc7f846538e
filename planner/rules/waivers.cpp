#include "planner/rules/waivers.h"

#include "cluster/config/catalogue.h"
#include "cluster/config/discarding.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"

namespace topickeeper {
namespace {

// The end of the key of the store entry that marks the waiver as spent. Empty for a waiver that is
// never spent, such as `min-isr`.
std::optional<std::string> spent_mark_name(const RuleWaiver& waiver, const ResourceDiff& diff) {
  const std::string rule(to_string(waiver.rule));
  switch (waiver.rule) {
    case Rule::data_loss:
      return sanitise(fmt::format("{}.{}.{}", rule, waiver.key, waiver.from));
    case Rule::reduce_replication: {
      const TopicSpec* spec = diff.topic.spec;
      if (!spec || !spec->replication_factor || diff.presence != Presence::present)
        return std::nullopt;
      return fmt::format("{}.{}", rule, spec->replication_factor->value);
    }
    case Rule::delete_nonempty:
    case Rule::delete_in_use:
      return diff.presence == Presence::absent ? std::optional(rule) : std::nullopt;
    default:
      return std::nullopt;
  }
}

// Whether the change that the waiver was for has already been made, by us or by someone else.
bool is_obsolete(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state) {
  if (waiver.rule != Rule::data_loss) return true;
  const auto live = value_in(state.config_of(diff.resource).value_or(ConfigMap()), waiver.key);
  if (waiver.from == "default") return live.has_value();
  // Without an override, `from` may name the inherited value.
  return live ? !same_config_value(waiver.key, *live, waiver.from) : !diff.kind;
}

}  // namespace

bool is_spent(const RuleWaiver& waiver, const ResourceDiff& diff, const State& state) {
  const auto item = spent_mark_name(waiver, diff);
  if (!item) return false;
  const std::string mark = consent_entries_of(diff.resource) + *item;
  return state.store_entries.contains(mark) ||
         (state.store_topic_entries && state.store_topic_entries->contains(mark));
}

std::string to_string(const RuleWaiver& waiver) {
  if (waiver.key.empty()) return std::string(to_string(waiver.rule));
  std::string from = describe_effective(waiver.key, waiver.from);
  if (from.empty() || contains(from, ',')) from = fmt::format("\"{}\"", from);
  return fmt::format("{{rule: {}, key: {}, from: {}}}", to_string(waiver.rule), waiver.key, from);
}

void track_waivers(const ResourceDiff& diff, std::span<const RuleWaiver* const> used,
                   Approval approval, const State& state, Plan& plan) {
  const std::string prefix = consent_entries_of(diff.resource);
  auto marks = entries_in(state.store_entries, prefix);
  std::set<std::string> seen;
  for (const RuleWaiver& waiver : diff.allow) {
    const auto item = spent_mark_name(waiver, diff);
    if (!item || !seen.insert(*item).second) continue;
    const bool spent = is_spent(waiver, diff, state);
    marks.erase(*item);
    if (approval == Approval::held_back) continue;

    // A delete checks usage again just before the write, so it may still need the waiver.
    const bool needed = contains(used, &waiver) || (diff.deletes() && !spent);
    if (!needed) {
      plan.warnings.push_back(
          {diff.resource,
           fmt::format("the consent {} on {} is no longer needed; remove it from allow",
                       to_string(waiver), diff.subject())});
    }
    if (spent || !(needed || is_obsolete(waiver, diff, state))) continue;
    plan.store_updates.push_back({{store_entry_key(prefix + *item), {}, marker_entry()},
                                  needed ? std::optional(diff.resource) : std::nullopt});
  }
  // Keep the marks while the resource is being changed. The change may be a manual rollback, while
  // a daemon still follows the revision that has the waiver.
  if (diff.kind && approval == Approval::granted) return;
  for (const auto& [item, data] : marks)
    plan.store_updates.push_back({{store_entry_key(prefix + item), std::string(data)}});
}

}  // namespace topickeeper

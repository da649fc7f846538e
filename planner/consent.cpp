#include "planner/consent.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/discarding.h"
#include "cluster/entities.h"
#include "cluster/records.h"

namespace topickeeper {
namespace {

// What the line consents to. Empty for consent that stands, such as `min-isr`.
std::string consent_item(const Allowance& allowance, const ResourceDiff& diff) {
  const std::string rule(to_string(allowance.rule));
  switch (allowance.rule) {
    case Rule::data_loss:
      return sanitise(fmt::format("{}.{}.{}", rule, allowance.key, allowance.from));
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
bool is_overtaken(const Allowance& allowance, const ResourceDiff& diff, const State& state) {
  if (allowance.rule != Rule::data_loss) return true;
  const auto live = value_in(state.config_of(diff.resource).value_or(ConfigMap()), allowance.key);
  if (allowance.from == "default") return live.has_value();
  // With no override, `from` may be the value that it inherits.
  return live ? !same_config_value(allowance.key, *live, allowance.from) : !diff.kind;
}

}  // namespace

bool is_spent(const Allowance& allowance, const ResourceDiff& diff, const State& state) {
  const std::string item = consent_item(allowance, diff);
  const std::string mark = consent_records_of(diff.resource) + item;
  return !item.empty() &&
         (state.records.contains(mark) ||
          (state.store_topic_records && state.store_topic_records->contains(mark)));
}

std::string to_string(const Allowance& allowance) {
  if (allowance.key.empty()) return std::string(to_string(allowance.rule));
  std::string from = describe_effective(allowance.key, allowance.from);
  if (from.empty() || contains(from, ',')) from = fmt::format("\"{}\"", from);
  return fmt::format("{{rule: {}, key: {}, from: {}}}", to_string(allowance.rule), allowance.key,
                     from);
}

void account_for_consent(const ResourceDiff& diff, std::span<const Allowance* const> used,
                         Approval approval, const State& state, Plan& plan) {
  const std::string prefix = consent_records_of(diff.resource);
  auto marks = records_in(state.records, prefix);
  std::set<std::string> seen;
  for (const Allowance& allowance : diff.allow) {
    const std::string item = consent_item(allowance, diff);
    if (item.empty() || !seen.insert(item).second) continue;
    const bool spent = is_spent(allowance, diff, state);
    marks.erase(item);
    if (approval == Approval::held_back) continue;

    // A delete asks for its consent again just before the write.
    const bool needed = contains(used, &allowance) || (diff.deletes() && !spent);
    if (!needed) {
      plan.warnings.push_back(
          {diff.resource,
           fmt::format("the consent {} on {} is no longer needed; remove it from allow",
                       to_string(allowance), diff.subject())});
    }
    if (spent || !(needed || is_overtaken(allowance, diff, state))) continue;
    plan.record_updates.push_back({{record_key(prefix + item), {}, marker_record()},
                                   needed ? std::optional(diff.resource) : std::nullopt});
  }
  // This may be a rollback by hand, while a daemon still follows the revision that has the line.
  if (diff.kind && approval == Approval::granted) return;
  for (const auto& [item, data] : marks)
    plan.record_updates.push_back({{record_key(prefix + item), std::string(data)}});
}

}  // namespace topickeeper

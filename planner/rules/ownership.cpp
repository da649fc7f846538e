#include "planner/ownership.h"

#include "base/lookup.h"
#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {

Objections other_owner(const TopicDiff& diff, const RuleContext& context) {
  const std::string& name = diff.spec.name;
  const std::string& us = context.options.settings.owner;
  const bool claims = !us.empty() && diff.spec.presence == Presence::present;
  if (!claims && !diff.changes_anything()) return {};
  if (diff.deletes && !context.state.records_denied.empty()) {
    return {
        {fmt::format("'{}' may have an owner or be paused: {}", name, context.state.records_denied),
         "", diff.spec.where}};
  }
  const auto owner = recorded_owner(name, context.state);
  if (!owner) {
    return {
        {fmt::format("the record of who owns '{}' cannot be read: {}", name, owner.error().message),
         "", diff.spec.where}};
  }
  if (!*owner || *owner == us) return {};
  if (!context.options.command_line_consents) {
    return {{fmt::format("'{}' belongs to the owner '{}'", name, **owner),
             us.empty() ? "if that is you, pass --owner"
                        : "they can let go of it with state: unmanaged",
             diff.spec.where}};
  }
  return {{.message = fmt::format(
               "'{0}' belongs to the owner '{1}', whose next apply or daemon will undo this; "
               "to hold that off, run: topickeeper pause {0} --for 4h",
               name, **owner),
           .needs_named_consent = diff.deletes}};
}

Objections mass_delete(const TopicDiff& diff, const RuleContext& context) {
  const auto& [pruned, unproven, gone, owned] = context.orphans;
  if (!diff.deletes || !std::ranges::binary_search(pruned, diff.spec.name)) return {};
  const int count = count_of(pruned);
  if (!is_mass_prune(count, owned)) return {};
  return {{fmt::format("'{}' is among {} being pruned{}", diff.spec.name, counted(count, "topic"),
                       count < owned ? ""
                                     : fmt::format(", which is all that '{}' owns",
                                                   context.options.settings.owner)),
           "check that no manifest is missing"}};
}

}  // namespace topickeeper::checks

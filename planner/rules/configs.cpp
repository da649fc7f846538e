#include "base/text.h"
#include "cluster/resources/entities.h"
#include "planner/resources/resource_type.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

RuleViolation cannot_write(const ResourceDiff& diff, const Error& error, Location where) {
  return {fmt::format("{}: {}", diff.subject(), error.message), error.hint, std::move(where)};
}

}  // namespace

RuleViolations unstorable_name(const ResourceDiff& diff, const RuleContext& context) {
  const Capabilities& capabilities = context.state.capabilities;
  const bool in_zookeeper = capabilities.uses_zookeeper || !capabilities.validates_configs;
  if (diff.topic.spec || !in_zookeeper || !(diff.unreadable || diff.kind)) return {};
  const auto storable = check_znode_names(diff.resource);
  if (storable) return {};
  return {cannot_write(diff, storable.error(), diff.where)};
}

RuleViolations invalid_config(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.kind) return {};
  const State& state = context.state;
  std::vector<ConfigProblem> problems;
  if (!state.capabilities.validates_configs) {
    if (const auto supported = check_supported(context.releases); !supported)
      return {cannot_write(diff, supported.error(), diff.where)};
    if (diff.creates() || !diff.config_changes.empty()) {
      problems = check_unvalidated_write(diff.resource, diff.config_before, diff.config_after,
                                         context.releases, context.options.settings.extra_configs);
    }
  }
  if (const auto check = type_of(diff.resource.kind).check; check && problems.empty())
    problems = check(diff, state, context.defaults_after);

  RuleViolations violations;
  for (const auto& [key, error] : problems) {
    RuleViolation violation = cannot_write(diff, error, diff.where_config(key));
    violation.key = key;
    // A conflict between two keys is reported for both. Print its text only once.
    if (violations.empty() || violations.back().message != violation.message)
      violations.push_back(std::move(violation));
  }
  return violations;
}

// Finds a config that is stored as declared but that a broker does not use. If the plan changes the
// config, nothing is reported, because that change may be the fix.
RuleViolations rejected_config(const ResourceDiff& diff, const RuleContext& context) {
  if (diff.kind || diff.presence != Presence::present) return {};
  const auto only = broker_id_of(diff.resource);
  for (const auto& [id, layers] : context.state.defaults.brokers) {
    std::vector<std::string> keys;
    for (const std::string& key : layers.rejected_keys) {
      const bool is_ours = only ? id == *only : !(layers.dynamic && layers.dynamic->contains(key));
      if (is_ours && diff.declared.values.contains(key)) keys.push_back(key);
    }
    if (keys.empty()) continue;
    return {{fmt::format("{} is stored as declared, but broker {} does not use its {}",
                         diff.subject(), id, join_some(keys)),
             "a broker that rejects one value drops the others too; its log says which",
             diff.where}};
  }
  return {};
}

RuleViolations unsupported_release(const ResourceDiff& diff, const ProposedMoves& /*proposed*/,
                                   const RuleContext& context) {
  const auto supported = check_supported(context.releases);
  if (context.state.capabilities.validates_configs || supported) return {};
  return {cannot_write(diff, supported.error(), diff.where)};
}

}  // namespace topickeeper::checks

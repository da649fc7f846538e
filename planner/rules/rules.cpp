#include "planner/rules/rules.h"

#include <array>
#include <unordered_map>

#include "planner/rules/checks.h"
#include "planner/rules/waivers.h"

namespace topickeeper {
namespace {

// After some refusals, the later checks would only add noise.
enum class OnRefusal { go_on, stop };

struct SafetyRule {
  Rule rule;
  checks::Check* check;
  std::optional<ResourceKind> kind;  // empty for every kind
  PlanBasis min_basis;
  OnRefusal on_refusal = OnRefusal::go_on;
};

constexpr auto safety_rules = [] {
  using enum ResourceKind;
  using enum PlanBasis;
  constexpr std::nullopt_t any = std::nullopt;
  return std::to_array<SafetyRule>({
      {Rule::internal_topic, checks::internal_topic, topic, declared, OnRefusal::stop},
      {Rule::invalid_config, checks::unstorable_name, any, declared, OnRefusal::stop},
      {Rule::unreadable, checks::unreadable, any, live, OnRefusal::stop},
      {Rule::boundary, checks::grantees_acl, acl, declared, OnRefusal::stop},
      {Rule::protected_topic, checks::protected_topic, topic, declared, OnRefusal::stop},
      {Rule::busy, checks::busy, topic, live, OnRefusal::stop},
      {Rule::other_owner, checks::other_owner, any, declared},
      {Rule::name_collision, checks::name_collision, topic, declared},
      {Rule::incomplete, checks::incomplete, topic, live},
      {Rule::partition_shrink, checks::partition_shrink, topic, declared},
      {Rule::invalid_config, checks::missing_feature, any, live},
      {Rule::invalid_config, checks::invalid_config, any, declared},
      {Rule::invalid_config, checks::local_retention, topic, live},
      {Rule::invalid_config, checks::rejected_config, broker, live},
      {Rule::policy, checks::policy, topic, none},
      {Rule::policy, checks::budget, topic, none},
      {Rule::reduce_replication, checks::reduce_replication, topic, declared},
      {Rule::min_isr, checks::min_isr, topic, declared},
      {Rule::min_isr, checks::min_isr_default, broker, declared},
      {Rule::data_loss, checks::data_loss, topic, declared},
      {Rule::data_loss, checks::data_loss_by_default, broker, declared},
      {Rule::lockout, checks::lockout, acl, live},
      {Rule::lockout, checks::own_login, scram_user, live},
      {Rule::mass_delete, checks::mass_delete, any, declared},
      {Rule::delete_nonempty, checks::delete_nonempty, topic, live},
      {Rule::delete_in_use, checks::delete_in_use, topic, live},
  });
}();

constexpr auto move_rules = std::to_array<std::pair<Rule, checks::MoveCheck*>>({
    {Rule::invalid_config, checks::unsupported_release},
    {Rule::reduce_replication, checks::reduce_replication_on_resume},
    {Rule::min_isr, checks::min_isr_on_destination},
    {Rule::data_loss, checks::data_loss_on_destination},
    {Rule::disk_full, checks::disk_full},
});

const RuleWaiver* matching_waiver(Rule rule, const RuleViolation& violation,
                                  const ResourceDiff& diff) {
  const auto found = std::ranges::find_if(diff.allow, [&](const RuleWaiver& waiver) {
    const auto names_it = [&](const std::string& live) {
      return same_config_value(violation.key, live, waiver.from);
    };
    return waiver.rule == rule &&
           (violation.key.empty() ||
            (waiver.key == violation.key && std::ranges::any_of(violation.live_values, names_it)));
  });
  return found == diff.allow.end() ? nullptr : &*found;
}

std::string how_to_allow(Rule rule, const RuleViolation& violation, const RuleWaiver* spent,
                         bool in_manifest) {
  std::string flag = fmt::format("to go ahead, pass --allow {}", to_string(rule));
  if (spent) {
    return fmt::format("its consent {} is spent; {}, or remove that line, apply, and add it again",
                       to_string(*spent), flag);
  }
  if (!in_manifest) return flag;
  RuleWaiver waiver{rule, violation.key};
  if (!violation.key.empty()) waiver.from = violation.live_values.front();
  return fmt::format("{} or add to its entry: allow: [{}]", flag, to_string(waiver));
}

// Adds a violation to the verdict: as a warning if it is waived, and otherwise as a refusal.
void add_violation(Rule rule, RuleViolation violation, const ResourceDiff& diff,
                   const RuleContext& context, Verdict& verdict) {
  const PlanOptions& options = context.options;
  if (is_waivable(rule)) {
    const RuleWaiver* waiver = matching_waiver(rule, violation, diff);
    const bool by_manifest = waiver && !is_spent(*waiver, diff, context.state);
    const bool by_run = violation.needs_explicit_waiver ? options.settings.allow.contains(rule)
                                                        : options.allows(rule);
    if (by_manifest || by_run || violation.was_accepted) {
      verdict.warnings.push_back({diff.resource, std::move(violation.message), rule});
      if (violation.loss) verdict.accepted_losses.push_back(std::move(*violation.loss));
      if (by_manifest) verdict.used_waivers.push_back(waiver);
      return;
    }
    // Do not suggest a waiver that the boundary would refuse.
    const Owner* owner = find_in(options.settings.owners, diff.owner);
    const bool in_manifest = violation.where.file && (!owner || owner->may_allow.contains(rule));
    violation.hint +=
        (violation.hint.empty() ? "" : "; ") + how_to_allow(rule, violation, waiver, in_manifest);
  }
  verdict.refusals.push_back({diff.resource, rule, std::move(violation.message),
                              std::move(violation.hint), std::move(violation.where),
                              std::move(violation.key)});
}

ByName<std::string> find_collisions(std::span<const ResourceDiff> diffs, const State& state) {
  ByName<std::string> collisions;
  std::unordered_map<std::string, std::string_view> first_by_key;
  for (const ResourceDiff& diff : diffs) {
    if (!diff.topic.spec || !diff.creates()) continue;
    const std::string& name = diff.resource.name;
    const auto [first, alone] = first_by_key.emplace(collision_key(name), name);
    if (alone) continue;
    collisions.emplace(name, first->second);
    collisions.emplace(first->second, name);
  }
  if (first_by_key.empty()) return collisions;
  for (const auto& [name, topic] : state.topics) {
    if (const auto* first = find_in(first_by_key, collision_key(name)))
      collisions.emplace(*first, name);
  }
  return collisions;
}

AclCoverage find_existing_acls(std::span<const ResourceDiff> diffs, const State& state) {
  AclCoverage existing;
  const auto creates_acl = [](const ResourceDiff& diff) {
    return diff.resource.kind == ResourceKind::acl && diff.creates();
  };
  if (std::ranges::none_of(diffs, creates_acl)) return existing;
  for (const auto& [resource, config] : state.configs) {
    if (const auto acl = acl_binding(resource); acl && config && !config->empty())
      existing.add(*acl);
  }
  return existing;
}

}  // namespace

RuleContext rule_context(const Desired& desired, const State& state, const Resumption& resumption,
                         const Orphans& orphans, const PlanOptions& options,
                         std::span<const ResourceDiff> diffs) {
  const Settings& settings = options.settings;
  return {
      desired,
      state,
      resumption,
      orphans,
      options,
      release_range_for(state.release, settings.kafka_version, settings.repository_kafka_version),
      find_collisions(diffs, state),
      checks::find_over_budget(diffs, desired, state, settings),
      find_existing_acls(diffs, state),
      state.defaults};
}

std::set<Rule> allowed_rules(const ResourceDiff& diff, const RuleContext& context) {
  std::set<Rule> allowed = context.options.settings.allow;
  allowed.insert(context.options.consent.implied.begin(), context.options.consent.implied.end());
  for (const RuleWaiver& waiver : diff.allow) {
    if (waiver.key.empty() && !is_spent(waiver, diff, context.state)) allowed.insert(waiver.rule);
  }
  return allowed;
}

Verdict evaluate(const ResourceDiff& diff, const RuleContext& context) {
  Verdict verdict;
  for (const auto& [rule, check, kind, min_basis, on_refusal] : safety_rules) {
    if ((kind && *kind != diff.resource.kind) || context.options.scope.basis < min_basis) continue;
    for (RuleViolation& violation : check(diff, context))
      add_violation(rule, std::move(violation), diff, context, verdict);
    if (on_refusal == OnRefusal::stop && !verdict.refusals.empty()) break;
  }
  return verdict;
}

Verdict evaluate_moves(const ResourceDiff& diff, std::span<const Move> moves,
                       const RuleContext& context, const DiskRoom& room) {
  Verdict verdict;
  if (moves.empty()) return verdict;
  const checks::ProposedMoves proposed{
      moves, losses_of_moves(moves, {diff.config_after, context.defaults_after}), room};
  verdict.destination_defaults_unknown = proposed.losses.unknown;
  const UnfinishedMoves* resumed = find_in(context.resumption.topics, diff.resource.name);
  for (const auto& [rule, check] : move_rules) {
    for (RuleViolation& violation : check(diff, proposed, context)) {
      // A loss of data is accepted for particular values, which its check compares.
      if (resumed && rule != Rule::data_loss)
        violation.was_accepted = resumed->allowed.contains(std::string(to_string(rule)));
      add_violation(rule, std::move(violation), diff, context, verdict);
    }
  }
  return verdict;
}

}  // namespace topickeeper

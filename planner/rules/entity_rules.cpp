#include "planner/rules/entity_rules.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/entities.h"
#include "planner/ownership.h"
#include "planner/rules/checks.h"

namespace topickeeper {
namespace entity_checks {
namespace {

Objections because(const EntityDiff& diff, std::string_view why, std::string hint = "") {
  return {
      {fmt::format("{} {}", to_string(diff.spec.resource), why), std::move(hint), diff.spec.where}};
}

Objections other_owner(const EntityDiff& diff, const State& state, const PlanOptions& options) {
  const std::string& us = options.settings.owner;
  const bool claims = !us.empty() && diff.spec.presence == Presence::present;
  const std::string* stored = find_in(state.records, owner_record_key(diff.spec.resource).name);
  if (!stored || (!claims && diff.changes.empty())) return {};
  const std::string owner =
      decode_owner_record(*stored).value_or(OwnerRecord{"(unreadable)"}).owner;
  if (owner == us) return {};
  return because(diff, fmt::format("belongs to the owner '{}'{}", owner,
                                   options.command_line_consents
                                       ? ", whose next apply or daemon will undo this; to hold "
                                         "that off, run: topickeeper pause '*' --for 4h"
                                       : ""));
}

Objections invalid_config(const EntityDiff& diff, const State& state,
                          const PlanOptions& /*options*/) {
  const ResourceKind kind = diff.spec.resource.kind;
  if (state.abilities.validates_configs || kind == ResourceKind::acl) return {};
  for (const auto& [key, from, to] : diff.changes) {
    const auto valid = to ? check_unvalidated_entity_value(kind, key, *to) : Result<void>();
    if (!valid)
      return because(diff, "cannot be written through ZooKeeper: " + valid.error().message,
                     "use --bootstrap-server");
  }
  return {};
}

// A broker's log settings are the defaults of every topic that has no override.
Objections data_loss(const EntityDiff& diff, const State& state, const PlanOptions& /*options*/) {
  if (diff.spec.resource.kind != ResourceKind::broker) return {};
  Objections objections;
  for (const auto& [key, from, to] : diff.changes) {
    const auto topic_key = topic_key_defaulted_by(key);
    if (!topic_key) continue;
    const auto today = from ? from : value_in(state.defaults.config, *topic_key);
    const std::string consequence = checks::consequence_of(*topic_key, today, to, true);
    if (consequence.empty()) continue;
    objections.push_back({fmt::format("{} {} on {}: in topics with no {} of their own, {}",
                                      to ? "changing" : "removing", key,
                                      to_string(diff.spec.resource), *topic_key, consequence),
                          "",
                          diff.spec.where,
                          key,
                          {from.value_or("default")}});
  }
  return objections;
}

// Whether `wide` applies to every resource that `narrow` does.
bool covers(const AclBinding& wide, const AclBinding& narrow) {
  if (wide.type != narrow.type) return false;
  if (wide.prefixed) return narrow.name.starts_with(wide.name);
  return wide.name == "*" || (!narrow.prefixed && wide.name == narrow.name);
}

bool takes_our_access(const AclBinding& acl, bool creates, const State& state,
                      const PlanOptions& options) {
  const bool maybe_us =
      acl.principal == state.principal || acl.principal == "User:*" || state.principal == "User:*";
  if (state.principal.empty() || !maybe_us || creates == acl.allow || acl.type == "transactionalId")
    return false;
  const bool data_access = acl.operation == "read" || acl.operation == "write";
  return !data_access || covers(acl, {"topic", options.settings.store_topic});
}

Objections lockout(const EntityDiff& diff, const State& state, const PlanOptions& options) {
  const auto acl = acl_binding(diff.spec.resource);
  if (!acl || diff.changes.empty()) return {};
  const bool creates = diff.changes.front().to.has_value();
  if (takes_our_access(*acl, creates, state, options)) {
    return because(
        diff, fmt::format("being {} may take away our own access", creates ? "added" : "removed"));
  }
  if (!creates || state.defaults.open_without_acls == false) return {};
  const auto guards_it = [&](const auto& entry) {
    const auto other = acl_binding(entry.first);
    return other && entry.second && !entry.second->empty() && covers(*other, *acl);
  };
  if (std::ranges::any_of(state.configs, guards_it)) return {};
  return because(diff,
                 "is the first on its resource, which may be open to everyone today and would then "
                 "be closed to the rest",
                 "declare the ACLs of all its clients");
}

Objections mass_delete(const EntityDiff& diff, const State& /*state*/,
                       const PlanOptions& /*options*/) {
  if (!diff.in_mass_prune) return {};
  return because(
      diff,
      fmt::format("is among more than {} being pruned, or all that the owner has", most_pruned),
      "check that no manifest is missing");
}

struct EntityRule {
  Rule rule;
  Objections (*check)(const EntityDiff&, const State&, const PlanOptions&);
};

constexpr auto rules = std::to_array<EntityRule>({
    {Rule::other_owner, other_owner},
    {Rule::invalid_config, invalid_config},
    {Rule::data_loss, data_loss},
    {Rule::lockout, lockout},
    {Rule::mass_delete, mass_delete},
});

}  // namespace
}  // namespace entity_checks

Verdict judge(const EntityDiff& diff, const State& state, const PlanOptions& options) {
  Verdict verdict;
  for (const auto& [rule, check] : entity_checks::rules) {
    verdict.add(diff.spec.resource, rule, check(diff, state, options), diff.spec.allow, options);
  }
  return verdict;
}

}  // namespace topickeeper

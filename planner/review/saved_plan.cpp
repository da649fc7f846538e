#include "planner/review/saved_plan.h"

#include <array>

#include "base/lookup.h"
#include "base/overloaded.h"
#include "cluster/data_loss.h"
#include "cluster/expectation.h"
#include "cluster/resources/entities.h"
#include "planner/destinations.h"
#include "planner/pauses.h"
#include "spec/owners/boundary.h"

namespace topickeeper {
namespace {

// The rules that hold a saved plan back, unless they were waived at the review.
constexpr std::array rules_checked_again = {Rule::min_isr, Rule::lockout, Rule::disk_full};

// The store entries that decide what may be done to a resource.
ByName<std::string> entries_about(const ResourceKey& resource, const ByName<std::string>& entries) {
  std::vector<std::string> names = {resource.name};
  if (resource.kind != ResourceKind::store_entry) names = {owner_entry_key(resource).name};
  if (resource.kind == ResourceKind::topic) names.push_back(move_entry_key(resource.name).name);
  if (resource.kind == ResourceKind::scram_user) names.push_back(password_entry_key(resource).name);
  const std::string consents = consent_entries_of(resource);
  for (const auto& [item, data] : entries_in(entries, consents)) names.push_back(consents + item);
  ByName<std::string> about;
  for (const std::string& name : names) {
    if (const std::string* data = find_in(entries, name)) about[name] = *data;
  }
  return about;
}

std::optional<std::string> topic_difference(const TopicState* then, const TopicState* now) {
  if (!then) return now ? std::optional("it has been created") : std::nullopt;
  if (auto other = identity_mismatch(now, then->identity)) return other;
  if (now->assignment.size() != then->assignment.size()) {
    return fmt::format("it has {} partitions, not {}", now->assignment.size(),
                       then->assignment.size());
  }
  if (now->assignment != then->assignment || now->moving != then->moving)
    return "its replicas have moved";
  auto changes = diff_configs(now->config, then->config);
  std::erase_if(changes, [](const ConfigChange& change) { return is_throttle_config(change.key); });
  if (changes.empty()) return std::nullopt;
  return describe_differences(changes);
}

// Checks the rest of what an action relies on: brokers, usage, and the configs of other kinds.
std::optional<std::string> dependency_difference(const Action& action, const State& state,
                                                 const PlanOptions& options,
                                                 const ExcludedBrokers& excluded) {
  const std::set<BrokerId> drained = options.drained();
  const auto placement = [&](const Assignment& assignment) -> std::optional<std::string> {
    if (assignment.empty() && !state.capabilities.places_replicas)
      return "the plan leaves its placement to the broker, which needs --bootstrap-server";
    const auto is_drained = [&](BrokerId id) { return drained.contains(id); };
    if (assignment.empty() ? !drained.empty()
                           : std::ranges::any_of(brokers_in(assignment), is_drained))
      return "it may get replicas on a broker that is being drained";
    for (const auto& [id, why] : excluded) {
      // A broker that places replicas avoids the cordoned ones by itself.
      if (assignment.empty() ? !state.cordoned.contains(id) : contains(brokers_in(assignment), id))
        return describe_exclusion(id, why);
    }
    const auto down = state.down_brokers(assignment);
    return down.empty() ? std::nullopt : std::optional(describe_down_brokers(down));
  };
  return std::visit(
      Overloaded{
          [&](const CreateTopic& create) { return placement(create.assignment); },
          [&](const AddPartitions& add) { return placement(add.added); },
          [&](const Reassign& reassign) {
            Assignment destinations = {{}};
            for (const Move& move : reassign.moves) destinations.push_back(move.added());
            return placement(destinations);
          },
          [&](const AlterConfig& alter) {
            return is_entity(alter.resource.kind) ? mismatch(alter, state) : std::nullopt;
          },
          [&](const DeleteTopic& deletion) { return usage_mismatch(deletion, state); },
          [](const auto&) { return std::optional<std::string>(); },
      },
      action);
}

void declare_config(const AlterConfig& alter, DesiredConfig& config) {
  for (const auto& [key, from, to] : alter.changes) {
    if (to) {
      config.values[key] = {*to};
    } else {
      config.removals.insert(key);
    }
  }
}

void declare_action(const Action& action, const TopicState* live, TopicSpec& spec) {
  std::visit(Overloaded{
                 [&](const CreateTopic& create) {
                   if (create.partitions != 0) spec.partitions = {{create.partitions}};
                   if (create.replication_factor != 0)
                     spec.replication_factor = {{create.replication_factor}};
                   if (!create.assignment.empty()) spec.assignment = {{create.assignment}};
                   declare_config({.changes = diff_configs({}, create.config)}, spec.config);
                 },
                 [&](const AlterConfig& alter) { declare_config(alter, spec.config); },
                 [&](const AddPartitions& add) {
                   spec.partitions = {{count_of(add.existing) + add.count}};
                 },
                 [&](const Reassign& reassign) {
                   if (!live || reassign.resumed) return;
                   spec.assignment = {{live->target_assignment()}};
                   for (const Move& move : reassign.moves) {
                     if (move.partition >= 0 && move.partition < count_of(live->assignment))
                       spec.assignment->value[move.partition] = move.to;
                   }
                 },
                 [&](const DeleteTopic&) { spec.presence = Presence::absent; },
                 [](const auto&) {},
             },
             action);
}

// Turns the plan back into declarations, with the waivers that it was reviewed with.
Desired declare_plan(const Plan& plan, const State& state) {
  std::map<ResourceKey, std::vector<RuleWaiver>> allowed;
  for (const Warning& warning : plan.warnings) {
    if (warning.allowed && contains(rules_checked_again, *warning.allowed))
      allowed[warning.resource].push_back({*warning.allowed});
  }
  Desired desired;
  for (const auto& [resource, kind, actions, owner] : plan.changes) {
    const auto changes_nothing = [](const Action& action) {
      return concerns_ownership(action) || std::holds_alternative<RestoreThrottles>(action) ||
             std::holds_alternative<PutStoreEntry>(action) ||
             std::holds_alternative<ElectLeaders>(action) ||
             std::holds_alternative<WritePassword>(action);
    };
    if (std::ranges::all_of(actions, changes_nothing)) continue;
    TopicSpec spec{.name = resource.name,
                   .config = {.mode = DesiredConfig::Mode::merge},
                   .allow = allowed[resource],
                   .owner = owner};
    for (const Action& action : actions)
      declare_action(action, find_in(state.topics, resource.name), spec);
    if (resource.kind == ResourceKind::topic) {
      desired.topics.push_back(std::move(spec));
    } else {
      desired.entities.push_back(
          {.resource = resource, .config = spec.config, .allow = spec.allow, .owner = owner});
    }
  }
  return desired;
}

// Options for planning those declarations again. Owners, replica counts and usage are compared
// directly, so their rules are waived. `data-loss` is waived too, so that each loss can be compared
// with the accepted ones.
PlanOptions options_to_check(const Desired& declared, const PlanOptions& options) {
  PlanOptions again = PlanOptions::for_command(options.settings);
  again.scope = scope_of(declared);
  again.now = options.now;
  again.settings.allow = std::exchange(again.consent.implied, {Rule::internal_moves});
  for (const Rule rule : rules_checked_again) again.settings.allow.erase(rule);
  // A drain may remove a replica of the store topic, and policies do not apply to that topic.
  for (Policy& policy : again.settings.policies)
    policy.exempt.push_back(again.settings.store_topic);
  return again;
}

std::map<ResourceKey, std::vector<DataLoss>> accepted_losses(const Plan& plan) {
  std::map<ResourceKey, std::vector<DataLoss>> losses;
  for (const Action& action : plan.actions()) {
    std::visit(
        [&](const auto& held) {
          if constexpr (requires { held.accepted_losses; })
            std::ranges::copy(held.accepted_losses, std::back_inserter(losses[resource_of(held)]));
        },
        action);
  }
  return losses;
}

void add_new_violations(const Plan& reviewed, const State& state, const PlanOptions& options,
                        std::map<ResourceKey, std::string>& found) {
  const Desired declared = declare_plan(reviewed, state);
  const Plan again = make_plan(declared, state, options_to_check(declared, options));
  for (const Refusal& refusal : again.refusals) {
    // The brokers were chosen at the review, and the executor waits for any move that is in the
    // way.
    if (refusal.rule == Rule::busy || refusal.rule == Rule::placement) continue;
    found.emplace(refusal.resource, fmt::format("it is now refused: {} [{}]", refusal.message,
                                                to_string(refusal.rule)));
  }
  auto accepted = accepted_losses(reviewed);
  for (const auto& [resource, losses] : accepted_losses(again)) {
    for (const DataLoss& loss : losses) {
      if (!is_accepted(loss, accepted[resource]))
        found.emplace(resource, describe_unaccepted(loss));
    }
  }
}

std::optional<std::string> resource_difference(const ResourceChange& change, const SavedPlan& saved,
                                               const State& state, const Pauses& pauses) {
  const ResourceKey& resource = change.resource;
  if (resource.kind == ResourceKind::topic) {
    if (auto other = topic_difference(find_in(saved.topics, resource.name),
                                      find_in(state.topics, resource.name)))
      return other;
  }
  const auto disowns = [](const Action& action) { return std::holds_alternative<Disown>(action); };
  const auto paused = pauses.describe(resource);
  if (resource.kind == ResourceKind::store_entry || !paused ||
      std::ranges::all_of(change.actions, disowns))
    return std::nullopt;
  return "it is " + *paused;
}

std::optional<std::string> boundary_difference(const ResourceChange& change,
                                               const Settings& settings) {
  if (change.owner.empty() || settings.owners.empty()) return std::nullopt;
  const Owner* owner = find_in(settings.owners, change.owner);
  if (owner && authority_over(change.resource, *owner, settings) != Authority::none)
    return std::nullopt;
  return fmt::format("it is now outside the boundary of '{}'", change.owner);
}

}  // namespace

SavedPlan save_plan(const Plan& plan, const State& state) {
  SavedPlan saved{.plan = plan, .capacities = state.figures.capacities};
  // A saved plan keeps no diagnostics, but whoever applies it should know what it lacks.
  for (const auto& [owner, errors] : plan.stopped_owners)
    saved.plan.warnings.push_back(
        {.message =
             fmt::format("nothing of '{}' is planned, since its manifests have errors", owner),
         .owner = owner});
  for (const ResourceChange& change : plan.changes) {
    const auto& [kind, name] = change.resource;
    if (kind == ResourceKind::topic && state.topics.contains(name))
      saved.topics[name] = state.topics.at(name);
    saved.store_entries.merge(entries_about(change.resource, state.store_entries));
  }
  return saved;
}

RequiredFacts required_facts(const SavedPlan& saved, const State& state,
                             const PlanOptions& options) {
  const Desired declared = declare_plan(saved.plan, state);
  return required_facts(declared, state, options_to_check(declared, options));
}

std::vector<std::string> stale_reasons(const SavedPlan& saved, const State& state,
                                       const PlanOptions& options) {
  if (saved.plan.cluster_id != state.cluster_id) {
    return {fmt::format("it was made for cluster {}, and this is cluster {}", saved.plan.cluster_id,
                        state.cluster_id)};
  }
  std::map<ResourceKey, std::string> found;
  const Pauses pauses(state, options);
  const ExcludedBrokers excluded = excluded_brokers(state, options, saved.plan.store_updates);
  for (const ResourceChange& change : saved.plan.changes) {
    const ByName<std::string> then = entries_about(change.resource, saved.store_entries);
    for (const ConfigChange& entry :
         diff_configs(then, entries_about(change.resource, state.store_entries))) {
      if (entry.key.starts_with(consent_entries)) {
        found.emplace(change.resource, entry.to ? "a consent on it has been spent"
                                                : "a consent on it has been renewed");
      } else {
        found.emplace(store_entry_key(entry.key), "it has changed");
      }
    }
    if (auto other = boundary_difference(change, options.settings))
      found.emplace(change.resource, *other);
    if (auto other = resource_difference(change, saved, state, pauses))
      found.emplace(change.resource, *other);
    for (const Action& action : change.actions) {
      if (auto other = dependency_difference(action, state, options, excluded))
        found.emplace(change.resource, *other);
    }
  }
  add_new_violations(saved.plan, state, options, found);

  return transformed(found, [](const auto& entry) {
    return fmt::format("{}: {}", to_string(entry.first), entry.second);
  });
}

}  // namespace topickeeper

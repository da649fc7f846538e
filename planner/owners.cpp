#include "planner/owners.h"

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "planner/diff.h"
#include "planner/pruning.h"
#include "spec/owners/boundary.h"

namespace topickeeper {
namespace {

void add_stopped_owners(const Desired& desired, const Settings& settings, Plan& plan) {
  for (const auto& [name, load] : desired.owners) {
    if (!load.is_selected || !load.incomplete) continue;
    if (!load.errors.empty()) {
      plan.stopped_owners[name] = load.errors;
    } else if (settings.prune) {
      plan.warnings.push_back(
          {.message = fmt::format("nothing of '{}' is pruned, since {}", name, *load.incomplete),
           .owner = name});
    }
  }
}

void add_unmanaged(const Desired& desired, const Orphans& orphans, const State& state,
                   const PlanOptions& options, Plan& plan) {
  const auto add = [&](const ResourceKey& resource) {
    if (desired.mentions(resource) || orphans.verified.contains(resource) ||
        orphans.unverified.contains(resource))
      return;
    std::string owner = boundary_owner(resource, options.settings);
    if (is_read_whole(owner, desired)) plan.unmanaged.push_back({resource, std::move(owner)});
  };
  for (const auto* live : options.scope.changed_topics_in(state)) {
    if (!live->second.deleting) add(topic_key(live->first));
  }
  const auto all_acls = state.config_of(all_of_kind(ResourceKind::acl));
  // Either code means that the cluster has no authorizer. A snapshot keeps no codes.
  const bool expects_acls = !all_acls && all_acls.error().code != ErrorCode::disabled &&
                            all_acls.error().code != ErrorCode::not_found && !state.snapshot_age;
  if (expects_acls && !options.scope.changed)
    plan.warnings.push_back({{}, "unmanaged ACLs are not listed: " + all_acls.error().message});
  for (const auto& [resource, config] : state.configs) {
    if (resource.kind == ResourceKind::acl && config && !config->empty()) add(resource);
  }
}

// Recording the first owner of what is already as declared changes nothing that anyone reviews, so
// it becomes a store update. Passing a resource to another owner stays an action.
void sort_out_claims(Plan& plan) {
  std::erase_if(plan.changes, [&](const ResourceChange& change) {
    const auto* claim = std::get_if<Claim>(&change.actions.front());
    if (!claim || claim->kind != Claim::Kind::existing_topic) return false;
    const std::string before =
        decode_owner_entry(claim->previous.value_or("")).value_or(OwnerEntry()).owner;
    if (!before.empty() && before != claim->owner) {
      plan.warnings.push_back(
          {change.resource, fmt::format("{} passes from the owner '{}' to '{}'",
                                        subject_of(change.resource), before, claim->owner)});
    }
    if (claim->previous || change.actions.size() > 1) return false;
    plan.store_updates.push_back({{owner_entry_key(change.resource),
                                   {},
                                   encode(OwnerEntry{claim->owner, claim->identity})}});
    return true;
  });
}

}  // namespace

std::string current_owner(const ResourceKey& resource, const Desired& desired, const State& state,
                          const Settings& settings) {
  if (std::string declaring = desired.owner_of(resource); !declaring.empty()) return declaring;
  if (resource.name.empty() || resource.kind == ResourceKind::store_entry) return "";
  const std::string recorded = recorded_owner(resource, state).value_or(std::nullopt).value_or("");
  const Owner* owner = find_in(settings.owners, recorded);
  return owner && authority_over(resource, *owner, settings) != Authority::none ? recorded : "";
}

bool lists_unmanaged(const Desired& desired, const PlanOptions& options) {
  return !desired.owners.empty() && options.scope.basis == PlanBasis::live &&
         !why_not_pruned(desired, options);
}

bool has_stopped_owner(const std::string& topic, const Desired& desired, const State& state) {
  if (desired.owners.empty()) return false;
  const auto owner = recorded_owner(topic_key(topic), state).value_or(std::nullopt);
  const OwnerLoad* load = owner ? find_in(desired.owners, *owner) : nullptr;
  return load && !load->errors.empty();
}

void add_owners(const Desired& desired, const Orphans& orphans, const State& state,
                const PlanOptions& options, Plan& plan) {
  const Settings& settings = options.settings;
  if (desired.owners.empty()) return;
  plan.has_owners = true;
  if (!options.scope.changed) add_stopped_owners(desired, settings, plan);
  sort_out_claims(plan);
  if (lists_unmanaged(desired, options)) add_unmanaged(desired, orphans, state, options, plan);
  for (const auto& [resource, owner, rule, why, where] : desired.rejected) {
    if (options.scope.selects(resource))
      plan.refusals.push_back({resource, rule, why.message, why.hint, where, owner, owner});
  }
  const auto set_owners = [&](auto& items) {
    for (auto& item : items) {
      if (item.owner.empty()) item.owner = current_owner(item.resource, desired, state, settings);
    }
  };
  set_owners(plan.changes);
  set_owners(plan.refusals);
  set_owners(plan.warnings);
}

ByName<Plan> split_by_owner(const Plan& plan) {
  ByName<Plan> parts;
  const auto split = [&](auto list) {
    for (const auto& item : plan.*list) (parts[item.owner].*list).push_back(item);
  };
  split(&Plan::changes);
  split(&Plan::refusals);
  split(&Plan::warnings);
  split(&Plan::unmanaged);
  return parts;
}

}  // namespace topickeeper

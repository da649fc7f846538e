#include "planner/entities.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/entities.h"
#include "planner/ownership.h"
#include "planner/pauses.h"
#include "planner/rules/entity_rules.h"

namespace topickeeper {
namespace {

// What this owner has recorded and no longer declares.
struct EntityOrphans {
  std::vector<EntitySpec> specs{};
  int owned = 0;
};

EntityOrphans entity_orphans(const Desired& desired, const State& state,
                             const PlanOptions& options) {
  EntityOrphans orphans;
  if (options.settings.owner.empty() || options.is_narrowed()) return orphans;
  for (const auto& [item, data] : records_in(state.records, entity_owner_records)) {
    const auto resource = owned_entity(item);
    if (!resource ||
        decode_owner_record(data).value_or(OwnerRecord()).owner != options.settings.owner)
      continue;
    ++orphans.owned;
    if (desired.find(*resource)) continue;
    // A broker does not go away with its entry, so its configs are only let go of.
    orphans.specs.push_back(
        {*resource,
         {},
         resource->kind == ResourceKind::broker ? Presence::unmanaged : Presence::absent});
  }
  return orphans;
}

class EntityPlanner {
 public:
  EntityPlanner(const State& state, const PlanOptions& options, Plan& plan)
      : state_(state),
        options_(options),
        plan_(plan),
        paused_(Pauses(state, options).describe("", nullptr)) {}

  void plan(const EntitySpec& spec, bool in_mass_prune = false) {
    const ResourceKey& resource = spec.resource;
    if (spec.presence == Presence::unmanaged) return let_go(resource, false);
    const auto live = state_.config_of(resource);
    if (!live) {
      plan_.refusals.push_back(
          {resource, Rule::unreadable,
           fmt::format("{} cannot be read: {}", to_string(resource), live.error().message),
           live.error().hint, spec.where});
      return;
    }
    const EntityDiff diff{spec, diff_configs(*live, wanted(spec, *live)), in_mass_prune};
    if (!paused_.empty()) {
      if (diff.changes.empty()) return;
      plan_.paused[resource] = summarise(AlterConfig{resource, {}, diff.changes});
      plan_.warnings.push_back(
          {resource, fmt::format("{} is {}, so it stays as it is", to_string(resource), paused_)});
      return;
    }
    Verdict verdict = judge(diff, state_, options_);
    std::ranges::move(verdict.refusals, std::back_inserter(plan_.refusals));
    if (!verdict.refusals.empty()) return;
    std::ranges::move(verdict.warnings, std::back_inserter(plan_.warnings));

    if (spec.presence == Presence::present) claim(resource);
    if (!diff.changes.empty()) plan_.actions.emplace_back(AlterConfig{resource, {}, diff.changes});
    if (spec.presence == Presence::absent) let_go(resource, !diff.changes.empty());
  }

 private:
  ConfigMap wanted(const EntitySpec& spec, const ConfigMap& live) const {
    if (spec.resource.kind == ResourceKind::acl)
      return spec.presence == Presence::present ? acl_granted : ConfigMap();
    DesiredConfig config = spec.presence == Presence::present
                               ? spec.config
                               : DesiredConfig{.ignored = spec.config.ignored};
    // KRaft sets this one by itself, and may refuse to remove it.
    config.ignored.emplace_back("min.insync.replicas");
    // Removing a listener or a key store by omission could cut a broker off.
    for (const auto& [key, value] : live) {
      const bool is_broker = spec.resource.kind == ResourceKind::broker;
      if (is_broker && !check_unvalidated_entity_value(ResourceKind::broker, key, value))
        config.ignored.push_back(key);
    }
    return wanted_config(config, live, options_.settings);
  }

  void claim(const ResourceKey& resource) {
    const std::string& owner = options_.settings.owner;
    const auto stored = value_in(state_.records, owner_record_key(resource).name);
    if (!owner.empty() && stored != encode(OwnerRecord{owner}))
      plan_.actions.emplace_back(Claim{resource, owner, {}, stored});
  }

  void let_go(const ResourceKey& resource, bool deleted) {
    if (auto released = release(resource, state_, options_, deleted))
      plan_.actions.emplace_back(std::move(*released));
  }

  const State& state_;
  const PlanOptions& options_;
  Plan& plan_;
  std::string paused_;  // only a pause of everything covers these
};

}  // namespace

std::vector<ResourceKey> entities_to_read(const Desired& desired, const State& state,
                                          const PlanOptions& options) {
  if (!options.only.empty()) return {};
  std::set<ResourceKey> wanted;
  const auto add = [&](const std::vector<EntitySpec>& specs) {
    for (const EntitySpec& spec : specs) {
      const ResourceKind kind = spec.resource.kind;
      wanted.insert(kind == ResourceKind::broker ? spec.resource : all_of_kind(kind));
    }
  };
  add(desired.entities);
  add(entity_orphans(desired, state, options).specs);
  return {wanted.begin(), wanted.end()};
}

void plan_entities(const Desired& desired, const State& state, const PlanOptions& options,
                   Plan& plan) {
  if (!options.only.empty()) return;
  EntityPlanner planner(state, options, plan);
  for (const EntitySpec& spec : desired.entities) planner.plan(spec);

  const auto [orphans, owned] = entity_orphans(desired, state, options);
  const auto exists = [&](const EntitySpec& spec) {
    return spec.presence == Presence::absent && state.config_of(spec.resource) != ConfigMap();
  };
  const auto pruned = static_cast<int>(std::ranges::count_if(orphans, exists));
  for (const EntitySpec& spec : orphans) {
    if (!exists(spec) || options.settings.prune) {
      planner.plan(spec, exists(spec) && is_mass_prune(pruned, owned));
    } else {
      plan.warnings.push_back(
          {spec.resource, to_string(spec.resource) +
                              " is an orphan: owned, but no longer declared; --prune removes it"});
    }
  }
}

}  // namespace topickeeper

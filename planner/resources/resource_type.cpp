#include "planner/resources/resource_type.h"

#include <array>

namespace topickeeper {

std::span<const ResourceType* const> resource_types() {
  static constexpr std::array types = {&topic_type, &broker_type, &quota_type, &acl_type,
                                       &scram_user_type};
  return types;
}

const ResourceType& type_of(ResourceKind kind) {
  return **std::ranges::find(resource_types(), kind, &ResourceType::kind);
}

ResourceDiff diff_of(const TopicSpec& spec, const State& state, const Settings& settings) {
  ResourceDiff diff{topic_key(spec.name), spec.where, spec.presence,
                    spec.config,          spec.allow, {&spec}};
  diff.owner = spec.owner.empty() ? settings.owner : spec.owner;
  type_of(ResourceKind::topic).compare(diff, state, settings);
  return diff;
}

ResourceDiff diff_of(const EntitySpec& spec, const State& state, const Settings& settings) {
  ResourceDiff diff{spec.resource, spec.where, spec.presence, spec.config, spec.allow};
  diff.owner = spec.owner.empty() ? settings.owner : spec.owner;
  diff.entity = &spec;
  type_of(spec.resource.kind).compare(diff, state, settings);
  return diff;
}

void compare_config(ResourceDiff& diff, const State& state, std::vector<std::string> kept,
                    const Settings& settings) {
  auto live = state.config_of(diff.resource);
  if (!live) {
    diff.unreadable = live.error();
    return;
  }
  // `ignoreConfigs` in the settings protects keys that a manifest omits. It does not apply to a
  // resource that is declared absent.
  const bool present = diff.presence == Presence::present;
  if (present)
    kept.insert(kept.end(), settings.ignore_configs.begin(), settings.ignore_configs.end());
  ConfigMap wanted = wanted_config(
      present ? diff.declared : DesiredConfig{.ignored = diff.declared.ignored}, *live, kept);
  diff.config_changes = diff_configs(*live, wanted);
  if (diff.config_changes.empty()) return;
  diff.kind = live->empty() ? ChangeKind::create : ChangeKind::update;
  if (!present || wanted.empty()) diff.kind = ChangeKind::remove;
  diff.config_before = std::move(*live);
  diff.config_after = std::move(wanted);
}

PlacementResult<std::vector<Action>> alter_config(const ResourceDiff& diff,
                                                  const ActionContext& /*context*/) {
  return std::vector<Action>{AlterConfig{diff.resource, {}, diff.config_changes}};
}

void add_in_stages(AlterConfig alter, const std::function<bool(const std::string&)>& ordered,
                   LayerStages stages, std::vector<Action>& actions) {
  if (alter.changes.empty()) return;
  if (std::ranges::none_of(alter.changes, ordered, &ConfigChange::key)) {
    actions.emplace_back(std::move(alter));
    return;
  }
  const auto is_late = [&](const ConfigChange& change) {
    return stages.remove != stages.set && !change.to && ordered(change.key);
  };
  AlterConfig removals = alter;
  std::erase_if(alter.changes, is_late);
  std::erase_if(removals.changes, std::not_fn(is_late));
  alter.stage = stages.set;
  removals.stage = stages.remove;
  if (removals.expected) removals.expected = with_changes(*removals.expected, alter.changes);
  for (AlterConfig* part : {&alter, &removals}) {
    if (!part->changes.empty()) actions.emplace_back(std::move(*part));
  }
}

}  // namespace topickeeper

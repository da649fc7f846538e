#include "tests/simulation/invariants.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

using Difference = std::optional<std::string>;

bool holds_replicas(const Assignment& assignment, const std::set<BrokerId>& brokers) {
  return std::ranges::any_of(assignment, [&](const Replicas& replicas) {
    return std::ranges::any_of(replicas, [&](BrokerId id) { return brokers.contains(id); });
  });
}

ConfigMap declared_values(const DesiredConfig& config) {
  ConfigMap values;
  for (const auto& [key, declared] : config.values) values[key] = declared.value;
  return values;
}

ConfigMap without_throttles(ConfigMap config) {
  std::erase_if(config, [](const auto& entry) { return is_throttle_key(entry.first); });
  return config;
}

// Whether a move of a topic with these overrides could be refused for some destination.
bool may_not_move(const Simulation& sim, const ConfigMap& overrides, const Settings& settings) {
  std::set<int64_t> retentions;
  for (BrokerId id = 1; id <= broker_count; ++id) retentions.insert(sim.retention(overrides, id));
  return retentions.size() > 1 && !settings.allow.contains(Rule::data_loss);
}

bool may_not_delete(const Simulation& sim, const std::string& name, const Settings& settings) {
  const std::string& id = sim.cluster.state.topics.at(name).identity.id;
  return name == protected_topic ||
         (sim.filled_at.contains(id) && !settings.allow.contains(Rule::delete_nonempty)) ||
         (sim.consumed_since.contains(id) && !settings.allow.contains(Rule::delete_in_use));
}

// The documented safety rules, limited to those that the scenarios can trigger.
bool is_refused(const Simulation& sim, const TopicSpec& spec, const Settings& settings) {
  if (spec.name == internal_topic || is_recorded_for(sim, key_of(spec), second_owner)) return true;
  const TopicState* live = find_in(sim.cluster.state.topics, spec.name);
  if (spec.presence == Presence::absent) return live && may_not_delete(sim, spec.name, settings);
  if (spec.assignment && holds_replicas(spec.assignment->value, settings.drain)) return true;
  if (!live) return false;
  if (count_of(live->assignment) > spec.partitions->value) return true;

  const auto too_many = [&](const Replicas& replicas) {
    return count_of(replicas) > spec.replication_factor->value;
  };
  if (std::ranges::any_of(live->assignment, too_many) &&
      !settings.allow.contains(Rule::reduce_replication)) {
    return true;
  }
  const ConfigMap wanted = declared_values(spec.config);
  const Assignment settled = live->target_assignment();
  const auto is_elsewhere = [&](const Replicas& replicas) {
    return count_of(replicas) != spec.replication_factor->value;
  };
  const bool moves = spec.assignment || holds_replicas(settled, settings.drain) ||
                     std::ranges::any_of(settled, is_elsewhere);
  return (moves && may_not_move(sim, wanted, settings)) ||
         (shortens_retention(sim, *live, wanted) && !settings.allow.contains(Rule::data_loss));
}

const ConfigMap& live_config(const Simulation& sim, const ResourceKey& resource) {
  return resource.kind == ResourceKind::broker ? sim.cluster.broker_configs.at(resource.name)
                                               : sim.cluster.entity_configs.at(resource);
}

Difference entity_difference(const Simulation& sim, const EntitySpec& spec,
                             const Revision& revision, bool overlook_refusals) {
  const bool present = spec.presence == Presence::present;
  const ConfigMap wanted = present ? declared_values(spec.config) : ConfigMap();
  if (overlook_refusals && is_recorded_for(sim, spec.resource, second_owner)) return std::nullopt;
  const ConfigMap live = without_throttles(live_config(sim, spec.resource));
  if (live == wanted) {
    if (!present || is_recorded_for(sim, spec.resource, our_owner)) return std::nullopt;
    return "is not recorded as ours";
  }
  const bool may_lower = revision.settings.allow.contains(Rule::data_loss) &&
                         awaiting_own_retention(revision.desired, sim.cluster.state).empty();
  if (overlook_refusals && spec.resource.kind == ResourceKind::broker && !may_lower &&
      lowers_default(sim, spec.resource, live, wanted))
    return std::nullopt;
  return "has another config";
}

Difference entities_difference(const Simulation& sim, const Revision& revision,
                               bool overlook_refusals) {
  for (const EntitySpec& spec : revision.desired.entities) {
    if (const Difference found = entity_difference(sim, spec, revision, overlook_refusals))
      return fmt::format("{} {}", to_string(spec.resource), *found);
  }
  for (const auto& [resource, config] : sim.cluster.entity_configs) {
    if (revision.settings.prune && !config.empty() && !revision.desired.find(resource) &&
        is_recorded_for(sim, resource, our_owner))
      return to_string(resource) + " has not been pruned";
  }
  return std::nullopt;
}

Difference topic_difference(const Simulation& sim, const TopicSpec& spec) {
  const TopicState* live = find_in(sim.cluster.state.topics, spec.name);
  if (spec.presence == Presence::absent) return live ? Difference("still exists") : std::nullopt;
  if (!live) return "does not exist";
  const Assignment settled = live->target_assignment();
  if (count_of(settled) != spec.partitions->value) return "has other partitions";
  if (spec.assignment && settled != spec.assignment->value) return "is on other brokers";
  for (const Replicas& replicas : settled) {
    if (count_of(replicas) != spec.replication_factor->value) return "has other replica counts";
  }
  if (without_throttles(live->config) != declared_values(spec.config)) return "has another config";
  if (!is_recorded_for(sim, key_of(spec), our_owner)) return "is not recorded as ours";
  return std::nullopt;
}

void check_throttles(Simulation& sim, const ResourceKey& resource, ConfigMap config) {
  std::erase_if(config, [](const auto& entry) { return !is_throttle_key(entry.first); });
  const ThrottleHistory& throttles = *sim.throttle_history(resource);
  if (config == throttles.foreign) return;
  const auto ours = std::ranges::find_if(
      config, [](const auto& entry) { return !entry.second.ends_with(foreign_throttle_mark); });

  if (ours == config.end() && throttles.raced) {
    ++sim.coverage.limits["Admin API: lost a rival's throttle that no read showed yet"];
  } else if (ours != config.end()) {
    fail_invariant(invariant::no_throttle_left, "{} keeps {}={}", to_string(resource), ours->first,
                   ours->second);
  } else {
    fail_invariant(invariant::no_blind_overwrite,
                   "the throttles of {} are not as their owner set them", to_string(resource));
  }
}

}  // namespace

Difference difference(const Simulation& sim, const Revision& revision, Overlook overlook) {
  const Settings& settings = revision.settings;
  const bool overlook_refusals = overlook == Overlook::refusals;
  for (const TopicSpec& spec : revision.desired.topics) {
    if (spec.presence == Presence::unmanaged) continue;
    const Difference found = topic_difference(sim, spec);
    if (found && !(overlook_refusals && is_refused(sim, spec, settings)))
      return fmt::format("{} {}", spec.name, *found);
  }
  for (const auto& [name, topic] : sim.cluster.state.topics) {
    const TopicSpec* spec = revision.desired.find(name);
    if (topic.deleting) continue;
    if (!spec && settings.prune && is_recorded_for(sim, topic_key(name), our_owner) &&
        !(overlook_refusals && may_not_delete(sim, name, settings))) {
      return name + " has not been pruned";
    }
    const bool pinned = name == internal_topic || (spec && spec->assignment) ||
                        may_not_move(sim, topic.config, settings) ||
                        (spec && may_not_move(sim, declared_values(spec->config), settings));
    if (holds_replicas(topic.assignment, settings.drain) && !(overlook_refusals && pinned))
      return name + " is still on a drained broker";
  }
  return entities_difference(sim, revision, overlook_refusals);
}

bool is_recorded_for(const Simulation& sim, const ResourceKey& resource, const std::string& owner) {
  const State& state = sim.cluster.state;
  const std::string entry =
      value_in(state.store_entries, owner_entry_key(resource).name).value_or("");
  if (entry.find('"' + owner + '"') == std::string::npos) return false;
  if (resource.kind != ResourceKind::topic) return true;
  const TopicState* live = find_in(state.topics, resource.name);
  return live && entry.find('"' + live->identity.id + '"') != std::string::npos;
}

bool raise_retention_in_emergency(Simulation& sim) {
  for (const TopicSpec& spec : sim.head->desired.topics) {
    const auto* declared = find_in(spec.config.values, "retention.ms");
    if (spec.presence != Presence::present || spec.allow.empty() || !declared ||
        topic_difference(sim, spec) || is_refused(sim, spec, sim.head->settings))
      continue;
    const std::string& from = spec.allow.front().from;
    if (from == declared->value) continue;
    const auto restored = from == "default" ? std::nullopt : std::optional(from);
    sim.store(AlterConfig{key_of(spec), {}, {{"retention.ms", {}, restored}}}, "emergency");
    sim.last_foreign_change = sim.now;
    sim.spent_waivers.insert(key_of(spec));
    ++sim.coverage.situations["emergency increase"];
  }
  return !sim.spent_waivers.empty();
}

void check_final_state(Simulation& sim) {
  const State& state = sim.cluster.state;
  for (const auto& [name, topic] : state.topics)
    check_throttles(sim, topic_key(name), topic.config);
  for (const auto& [name, config] : sim.cluster.broker_configs)
    check_throttles(sim, {ResourceKind::broker, name}, config);
  for (const auto& [name, data] : state.store_entries) {
    if (name.starts_with("moves/") || name.starts_with("throttles/") ||
        name.starts_with("heartbeats/"))
      fail_invariant(invariant::converges, "the record {} stays", name);
  }
  if (const Difference found = difference(sim, *sim.head, Overlook::refusals))
    fail_invariant(invariant::converges, "{}", *found);
}

}  // namespace topickeeper::testing

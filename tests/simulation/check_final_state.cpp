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

// Whether some choice of brokers for a topic with these overrides would be refused.
bool may_not_move(const World& world, const ConfigMap& overrides, const Settings& settings) {
  std::set<int64_t> retentions;
  for (BrokerId id = 1; id <= broker_count; ++id) retentions.insert(world.retention(overrides, id));
  return retentions.size() > 1 && !settings.allow.contains(Rule::data_loss);
}

bool may_not_delete(const World& world, const std::string& name, const Settings& settings) {
  const std::string& id = world.cluster.state.topics.at(name).identity.id;
  return name == protected_topic ||
         (world.filled_at.contains(id) && !settings.allow.contains(Rule::delete_nonempty)) ||
         (world.consumed_since.contains(id) && !settings.allow.contains(Rule::delete_in_use));
}

// The documented rules, as far as the scenarios can run into them.
bool is_refused(const World& world, const TopicSpec& spec, const Settings& settings) {
  if (spec.name == internal_topic || is_recorded_for(world, key_of(spec), second_owner))
    return true;
  const TopicState* live = find_in(world.cluster.state.topics, spec.name);
  if (spec.presence == Presence::absent) return live && may_not_delete(world, spec.name, settings);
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
  return (moves && may_not_move(world, wanted, settings)) ||
         (shortens_retention(world, *live, wanted) && !settings.allow.contains(Rule::data_loss));
}

const ConfigMap& live_config(const World& world, const ResourceKey& resource) {
  return resource.kind == ResourceKind::broker ? world.cluster.broker_configs.at(resource.name)
                                               : world.cluster.entity_configs.at(resource);
}

Difference entity_difference(const World& world, const EntitySpec& spec, const Revision& revision,
                             bool lenient) {
  const bool present = spec.presence == Presence::present;
  const ConfigMap wanted = present ? declared_values(spec.config) : ConfigMap();
  if (lenient && is_recorded_for(world, spec.resource, second_owner)) return std::nullopt;
  const ConfigMap live = without_throttles(live_config(world, spec.resource));
  if (live == wanted) {
    if (!present || is_recorded_for(world, spec.resource, our_owner)) return std::nullopt;
    return "is not recorded as ours";
  }
  const bool may_lower = revision.settings.allow.contains(Rule::data_loss) &&
                         awaiting_own_retention(revision.desired, world.cluster.state).empty();
  if (lenient && spec.resource.kind == ResourceKind::broker && !may_lower &&
      lowers_default(world, spec.resource, live, wanted))
    return std::nullopt;
  return "has another config";
}

Difference entities_difference(const World& world, const Revision& revision, bool lenient) {
  for (const EntitySpec& spec : revision.desired.entities) {
    if (const Difference found = entity_difference(world, spec, revision, lenient))
      return fmt::format("{} {}", to_string(spec.resource), *found);
  }
  for (const auto& [resource, config] : world.cluster.entity_configs) {
    if (revision.settings.prune && !config.empty() && !revision.desired.find(resource) &&
        is_recorded_for(world, resource, our_owner))
      return to_string(resource) + " has not been pruned";
  }
  return std::nullopt;
}

Difference topic_difference(const World& world, const TopicSpec& spec) {
  const TopicState* live = find_in(world.cluster.state.topics, spec.name);
  if (spec.presence == Presence::absent) return live ? Difference("still exists") : std::nullopt;
  if (!live) return "does not exist";
  const Assignment settled = live->target_assignment();
  if (count_of(settled) != spec.partitions->value) return "has other partitions";
  if (spec.assignment && settled != spec.assignment->value) return "is on other brokers";
  for (const Replicas& replicas : settled) {
    if (count_of(replicas) != spec.replication_factor->value) return "has other replica counts";
  }
  if (without_throttles(live->config) != declared_values(spec.config)) return "has another config";
  if (!is_recorded_for(world, key_of(spec), our_owner)) return "is not recorded as ours";
  return std::nullopt;
}

void judge_throttles(World& world, const ResourceKey& resource, ConfigMap config) {
  std::erase_if(config, [](const auto& entry) { return !is_throttle_key(entry.first); });
  const ThrottleLedger& ledger = *world.ledger_of(resource);
  if (config == ledger.foreign) return;
  const auto ours = std::ranges::find_if(
      config, [](const auto& entry) { return !entry.second.ends_with(foreign_throttle_mark); });

  if (ours == config.end() && ledger.outpaced) {
    ++world.tally.limits["Admin API: lost a rival's throttle that no read showed yet"];
  } else if (ours != config.end()) {
    violate(invariant::no_throttle_left, "{} keeps {}={}", to_string(resource), ours->first,
            ours->second);
  } else {
    violate(invariant::no_blind_overwrite, "the throttles of {} are not as their owner set them",
            to_string(resource));
  }
}

}  // namespace

Difference difference(const World& world, const Revision& revision, Excuses excuses) {
  const Settings& settings = revision.settings;
  const bool lenient = excuses == Excuses::refusals;
  for (const TopicSpec& spec : revision.desired.topics) {
    if (spec.presence == Presence::unmanaged) continue;
    const Difference found = topic_difference(world, spec);
    if (found && !(lenient && is_refused(world, spec, settings)))
      return fmt::format("{} {}", spec.name, *found);
  }
  for (const auto& [name, topic] : world.cluster.state.topics) {
    const TopicSpec* spec = revision.desired.find(name);
    if (topic.deleting) continue;
    if (!spec && settings.prune && is_recorded_for(world, topic_key(name), our_owner) &&
        !(lenient && may_not_delete(world, name, settings))) {
      return name + " has not been pruned";
    }
    const bool pinned = name == internal_topic || (spec && spec->assignment) ||
                        may_not_move(world, topic.config, settings) ||
                        (spec && may_not_move(world, declared_values(spec->config), settings));
    if (holds_replicas(topic.assignment, settings.drain) && !(lenient && pinned))
      return name + " is still on a drained broker";
  }
  return entities_difference(world, revision, lenient);
}

bool is_recorded_for(const World& world, const ResourceKey& resource, const std::string& owner) {
  const State& state = world.cluster.state;
  const std::string record =
      value_in(state.store_entries, owner_entry_key(resource).name).value_or("");
  if (record.find('"' + owner + '"') == std::string::npos) return false;
  if (resource.kind != ResourceKind::topic) return true;
  const TopicState* live = find_in(state.topics, resource.name);
  return live && record.find('"' + live->identity.id + '"') != std::string::npos;
}

bool raise_retention_in_emergency(World& world) {
  for (const TopicSpec& spec : world.head->desired.topics) {
    const auto* declared = find_in(spec.config.values, "retention.ms");
    if (spec.presence != Presence::present || spec.allow.empty() || !declared ||
        topic_difference(world, spec) || is_refused(world, spec, world.head->settings))
      continue;
    const std::string& from = spec.allow.front().from;
    if (from == declared->value) continue;
    const auto restored = from == "default" ? std::nullopt : std::optional(from);
    world.store(AlterConfig{key_of(spec), {}, {{"retention.ms", {}, restored}}}, "emergency");
    world.last_foreign_change = world.now;
    world.spent_consent.insert(key_of(spec));
    ++world.tally.situations["emergency increase"];
  }
  return !world.spent_consent.empty();
}

void judge_the_end(World& world) {
  const State& state = world.cluster.state;
  for (const auto& [name, topic] : state.topics)
    judge_throttles(world, topic_key(name), topic.config);
  for (const auto& [name, config] : world.cluster.broker_configs)
    judge_throttles(world, {ResourceKind::broker, name}, config);
  for (const auto& [name, data] : state.store_entries) {
    if (name.starts_with("moves/") || name.starts_with("throttles/"))
      violate(invariant::converges, "the record {} stays", name);
  }
  if (const Difference found = difference(world, *world.head, Excuses::refusals))
    violate(invariant::converges, "{}", *found);
}

}  // namespace topickeeper::testing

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

bool is_recorded_for(const World& world, const std::string& name, const std::string& owner) {
  const TopicState* live = find_in(world.cluster.state.topics, name);
  const std::string* record = find_in(world.cluster.state.records, "owners/" + name);
  return live && record && record->find('"' + owner + '"') != std::string::npos &&
         record->find('"' + live->identity.id + '"') != std::string::npos;
}

bool may_not_delete(const World& world, const std::string& name, const Settings& settings) {
  const std::string& id = world.cluster.state.topics.at(name).identity.id;
  return name == protected_topic ||
         (world.filled_at.contains(id) && !settings.allow.contains(Rule::delete_nonempty)) ||
         (world.consumed_since.contains(id) && !settings.allow.contains(Rule::delete_in_use));
}

// The documented rules, as far as the scenarios can run into them.
bool is_refused(const World& world, const TopicSpec& spec, const Settings& settings) {
  if (spec.name == internal_topic || is_recorded_for(world, spec.name, "them")) return true;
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
  // The brokers' default is unknown, so only a step from one override to a longer one is safe.
  const auto now = value_in(live->config, "retention.ms");
  const auto* declared = find_in(spec.config.values, "retention.ms");
  const auto wanted = declared ? std::optional(declared->value) : std::nullopt;
  return now != wanted && !shortens_retention(wanted, now) &&
         !settings.allow.contains(Rule::data_loss);
}

Difference topic_difference(const World& world, const TopicSpec& spec) {
  const TopicState* live = find_in(world.cluster.state.topics, spec.name);
  if (spec.presence == Presence::absent) return live ? Difference("still exists") : std::nullopt;
  if (!live) return "does not exist";
  const Assignment settled = live->settled_assignment();
  if (count_of(settled) != spec.partitions->value) return "has other partitions";
  if (spec.assignment && settled != spec.assignment->value) return "is on other brokers";
  for (const Replicas& replicas : settled) {
    if (count_of(replicas) != spec.replication_factor->value) return "has other replica counts";
  }
  ConfigMap config = live->config;
  std::erase_if(config, [](const auto& entry) { return is_throttle_key(entry.first); });
  ConfigMap wanted;
  for (const auto& [key, declared] : spec.config.values) wanted[key] = declared.value;
  if (config != wanted) return "has another config";
  if (!is_recorded_for(world, spec.name, our_owner)) return "is not recorded as ours";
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
    if (!spec && settings.prune && is_recorded_for(world, name, our_owner) &&
        !(lenient && may_not_delete(world, name, settings))) {
      return name + " has not been pruned";
    }
    const bool pinned = name == internal_topic || (spec && spec->assignment);
    if (holds_replicas(topic.assignment, settings.drain) && !(lenient && pinned))
      return name + " is still on a drained broker";
  }
  return std::nullopt;
}

void judge_the_end(World& world) {
  const State& state = world.cluster.state;
  for (const auto& [name, topic] : state.topics)
    judge_throttles(world, topic_key(name), topic.config);
  for (const auto& [name, config] : world.cluster.broker_configs)
    judge_throttles(world, {ResourceKind::broker, name}, config);
  for (const auto& [name, data] : state.records) {
    if (!name.starts_with("owners/")) violate(invariant::converges, "the record {} stays", name);
  }
  if (const Difference found = difference(world, *world.head, Excuses::refusals))
    violate(invariant::converges, "{}", *found);
}

}  // namespace topickeeper::testing

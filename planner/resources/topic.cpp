
#include "base/text.h"
#include "cluster/store/entries.h"
#include "planner/resources/resource_type.h"

namespace topickeeper {
namespace topic_resource {
namespace {

std::optional<int> declared_or(const std::optional<Located<int>>& declared,
                               std::optional<int> otherwise) {
  return declared ? declared->value : otherwise;
}

void compare_new(ResourceDiff& diff, const State& state, const Settings& settings) {
  TopicDiff& topic = diff.topic;
  diff.kind = ChangeKind::create;
  topic.partitions = declared_or(topic.spec->partitions, settings.defaults.partitions);
  topic.replication_factor =
      declared_or(topic.spec->replication_factor, settings.defaults.replication_factor);
  if (state.capabilities.places_replicas) {
    if (!topic.partitions) topic.partitions = state.defaults.partitions;
    if (!topic.replication_factor) topic.replication_factor = state.defaults.replication_factor;
  }
  diff.config_after = wanted_config(diff.declared, {}, {});
}

void compare(ResourceDiff& diff, const State& state, const Settings& settings) {
  TopicDiff& topic = diff.topic;
  const TopicSpec& spec = *topic.spec;
  const TopicState* live = topic.live = find_in(state.topics, spec.name);
  if (live && live->unreadable && !live->deleting)
    diff.unreadable = {*live->unreadable, "repair it or grant access, then run again"};
  if (spec.presence != Presence::present) {
    if (spec.presence == Presence::absent && live) diff.kind = ChangeKind::remove;
    return;
  }
  if (!live) return compare_new(diff, state, settings);
  if (live->unreadable || live->assignment.empty()) return;

  // A partition that is moving is compared by its target replicas.
  const Assignment assignment = live->target_assignment();
  topic.partitions = declared_or(spec.partitions, count_of(assignment));
  topic.grows = *topic.partitions > count_of(assignment);
  const Features& features = state.capabilities.features;
  if (features.has(Feature::replica_lists)) {
    topic.replication_factor = declared_or(spec.replication_factor, count_of(assignment.front()));
    topic.moves = replicas_differ(spec, assignment);
  }

  diff.config_changes =
      diff_configs(live->config, wanted_config(spec.config, live->config, settings.ignore_configs));
  std::erase_if(diff.config_changes,
                [&](const ConfigChange& change) { return features.may_ignore(change.key); });
  if (!topic.grows && !topic.moves && !topic.shrinks() && diff.config_changes.empty()) return;
  diff.kind = ChangeKind::update;
  diff.config_before = live->config;
  diff.config_after = with_changes(live->config, diff.config_changes);
}

PlacementResult<Assignment> place_new_partitions(const ResourceDiff& diff,
                                                 const Assignment& existing,
                                                 const ActionContext& context) {
  const TopicDiff& topic = diff.topic;
  const TopicSpec& spec = *topic.spec;
  if (!diff.creates() && !topic.grows) return {};
  if (spec.assignment) {
    Assignment added(spec.assignment->value.begin() + count_of(existing),
                     spec.assignment->value.end());
    return context.placer().check_explicit(added).map([&] { return std::move(added); });
  }
  // Such a service has more brokers than it shows.
  if (!context.state.capabilities.features.has(Feature::replica_lists)) return {};
  return context.placer()
      .eligible(spec.brokers ? &spec.brokers->value : nullptr, topic.replication_factor.value_or(1))
      .map([&](const std::vector<BrokerId>& pool) {
        // Kafka knows nothing of full disks.
        if (context.options.lets_broker_place(spec, context.state) &&
            context.placer().full_brokers().empty())
          return Assignment();
        return context.placer().place(existing, *topic.partitions - count_of(existing),
                                      *topic.replication_factor, pool);
      });
}

DeleteTopic deletion(const ResourceDiff& diff, const ActionContext& context) {
  const std::string& name = diff.resource.name;
  std::string note = context.pruned ? "no longer declared" : "declared absent";
  if (const TopicUsage* usage = find_in(context.state.usage, name))
    note += fmt::format("; it {}, and {}", usage->describe_records(), usage->describe_readers());
  return {.topic = name,
          .identity = diff.topic.live->identity,
          .partitions = diff.topic.live_partitions(),
          .even_if_nonempty = context.allowed.contains(Rule::delete_nonempty),
          .even_if_in_use = context.allowed.contains(Rule::delete_in_use),
          .note = std::move(note)};
}

// Config changes go before moves, which may take hours. The exception is a higher
// min.insync.replicas, which has to wait for the new replicas.
std::optional<ConfigChange> change_after_moves(const ResourceDiff& diff,
                                               const ActionContext& context) {
  const auto* change = find_by(diff.config_changes, "min.insync.replicas", &ConfigChange::key);
  if (!context.reassign || !change) return std::nullopt;
  const std::vector<BrokerId> brokers = brokers_in(diff.topic.live->assignment);
  const auto required = [&](const ConfigMap& config) {
    return EffectiveConfig{config, context.state.defaults}.min_in_sync(brokers);
  };
  if (required(diff.config_after) <= required(diff.config_before)) return std::nullopt;
  return *change;
}

PlacementResult<std::vector<Action>> actions(const ResourceDiff& diff,
                                             const ActionContext& context) {
  const std::string& name = diff.resource.name;
  const TopicDiff& topic = diff.topic;
  if (diff.deletes()) return std::vector<Action>{deletion(diff, context)};

  Assignment existing = topic.live ? context.state.topics.at(name).assignment : Assignment();
  if (context.reassign) {
    for (const Move& move : context.reassign->moves) existing[move.partition] = move.to;
  }
  PlacementResult<Assignment> added = place_new_partitions(diff, existing, context);
  if (!added) return tl::unexpected(added.error());
  if (!added->empty()) context.placer().add_load(*added);

  std::vector<Action> actions;
  if (diff.creates()) {
    actions.emplace_back(CreateTopic{name, topic.partitions.value_or(0),
                                     topic.replication_factor.value_or(0), std::move(*added),
                                     diff.config_after});
    return actions;
  }
  AlterConfig first{diff.resource, topic.live->identity, diff.config_changes, diff.config_before};
  first.accepted_losses.assign(context.accepted_losses.begin(), context.accepted_losses.end());
  const auto last = change_after_moves(diff, context);
  if (last) std::erase(first.changes, *last);
  add_in_stages(
      first, [&](const std::string& key) { return context.changed_defaults.contains(key); },
      {WriteStage::set_on_topics, WriteStage::remove_from_topics}, actions);
  if (context.reassign) actions.emplace_back(std::move(*context.reassign));
  if (topic.grows) {
    actions.emplace_back(AddPartitions{name, topic.live->identity, std::move(existing),
                                       *topic.partitions - topic.live_partitions(),
                                       std::move(*added)});
  }
  if (last) {
    actions.emplace_back(AlterConfig{diff.resource,
                                     topic.live->identity,
                                     {*last},
                                     with_changes(diff.config_before, first.changes)});
  }
  return actions;
}

std::vector<std::string> warnings(const ResourceDiff& diff, const State& state) {
  const TopicDiff& topic = diff.topic;
  std::vector<std::string> messages;
  if (topic.live && !topic.live->moving.empty()) {
    const bool recorded = state.store_entries.contains(move_entry_key(diff.resource.name).name);
    messages.push_back(
        fmt::format("{} move of {} of {} is in progress", recorded ? "a" : "someone else's",
                    counted(count_of(topic.live->moving), "partition"), diff.subject()));
  }
  if (topic.grows) {
    messages.push_back(
        fmt::format("with {} partitions instead of {}, keys of {} will map to other partitions",
                    *topic.partitions, topic.live_partitions(), diff.subject()));
  }
  return messages;
}

}  // namespace
}  // namespace topic_resource

const ResourceType topic_type{.kind = ResourceKind::topic,
                              .noun = "topic",
                              .effect_if_undeclared = "the topic stays",
                              .compare = topic_resource::compare,
                              .actions = topic_resource::actions,
                              .warnings = topic_resource::warnings};

}  // namespace topickeeper

#include "cluster/data_loss.h"

#include <algorithm>
#include <array>
#include <set>

#include "base/lookup.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

const ConfigMap no_overrides;

OtherConfig config_on(const EffectiveConfig& config, BrokerId broker) {
  return [config, broker](std::string_view key) { return config.on(broker, key); };
}

// Adds the change to `found` if it puts records at risk. Brokers with the same loss share one item.
void add_if_loss(DataLoss loss, const OtherConfig& other, BrokerId broker,
                 std::vector<DetectedLoss>& found) {
  auto consequence = consequence_of(loss, other);
  if (!consequence) return;
  auto same = std::ranges::find(found, loss, &DetectedLoss::loss);
  if (same == found.end()) same = found.insert(same, {std::move(loss), std::move(*consequence)});
  if (!contains(same->brokers, broker)) same->brokers.push_back(broker);
}

std::vector<DetectedLoss> omit_brokers_if_all(std::vector<DetectedLoss> found, size_t brokers) {
  for (DetectedLoss& item : found) {
    if (item.brokers.size() == brokers) item.brokers.clear();
  }
  return found;
}

bool sets_own_value(const BrokerDefaults& defaults, BrokerId broker, std::string_view key) {
  const BrokerConfigLayers* layers = find_in(defaults.brokers, broker);
  return layers && layers->dynamic && layers->dynamic->contains(key);
}

// Treats a broker's unknown dynamic config as empty. This is the worst case for a change to the
// cluster default, because a broker with its own value would not be affected.
BrokerDefaults assume_no_broker_overrides(BrokerDefaults defaults) {
  if (defaults.brokers.empty()) defaults.brokers[no_leader];
  for (auto& [id, layers] : defaults.brokers) layers.dynamic = layers.dynamic.value_or(ConfigMap());
  return defaults;
}

// For a change that affects any topic: every other config is unknown, because a topic may override
// it.
std::optional<std::string> unknown_config(std::string_view /*key*/) { return std::nullopt; }

bool changes_log_config(std::span<const ConfigChange> changes) {
  return std::ranges::any_of(
      changes, [](const ConfigChange& change) { return topic_synonym_of(change.key).has_value(); });
}

void add_lost_static_retention(std::span<const BrokerId> brokers, const BrokerDefaults& before,
                               const BrokerDefaults& after, std::vector<DetectedLoss>& found) {
  const std::string key = "retention.ms";
  for (const BrokerId id : brokers) {
    if (!after.static_retention_is_at_risk(id)) continue;
    add_if_loss({key, EffectiveConfig{no_overrides, before}.on(id, key),
                 std::optional<std::string>(builtin_default(key))},
                unknown_config, id, found);
  }
}

// A broker that takes over from others, as a replica or as the leader.
struct Handover {
  Replicas sources;
  BrokerId destination;
};

// Each replica applies its own broker's retention. So records can also be lost when an existing
// follower becomes the leader.
std::vector<Handover> handovers_in(const Move& move) {
  std::vector<Handover> handovers;
  const Replicas leaving = Move{.from = move.to, .to = move.from}.added();
  for (const BrokerId id : move.added()) handovers.push_back({leaving, id});
  if (!move.from.empty() && !move.to.empty() && move.to.front() != move.from.front())
    handovers.push_back({{move.from.front()}, move.to.front()});
  return handovers;
}

// Any change to cleanup.policy needs consent, but a move needs it only if the destination would
// really discard more records.
bool move_has_effect(const DataLoss& loss, const OtherConfig& destination) {
  if (loss.key.starts_with("retention."))
    return may_include(destination("cleanup.policy"), "delete");
  const auto gains_mode = [&](std::string_view mode) {
    return may_include(loss.to, mode) && !may_include(loss.from, mode);
  };
  return loss.key != "cleanup.policy" || gains_mode("delete") || gains_mode("compact");
}

void compare_destination(const Handover& handover, const Replicas& current_replicas,
                         const EffectiveConfig& config, MoveLosses& losses) {
  const OtherConfig destination = config_on(config, handover.destination);
  for (const std::string_view key : discarding_keys()) {
    if (!differs_by_replica(key) || config.overrides.contains(key)) continue;
    const auto is_known = [&](BrokerId id) { return config.on(id, key).has_value(); };
    const Replicas& sources =
        std::ranges::any_of(handover.sources, is_known) ? handover.sources : current_replicas;
    const auto to = config.worst_case_on(handover.destination, key);
    if (!to || std::ranges::none_of(sources, is_known)) {
      // Older releases lack the timestamp configs, so it is normal not to know them.
      losses.unknown = losses.unknown || !key.starts_with("message.timestamp.");
      continue;
    }
    for (const BrokerId source : sources) {
      DataLoss loss{std::string(key), config.on(source, key), to};
      if (loss.from && loss.from != to && move_has_effect(loss, destination))
        add_if_loss(std::move(loss), destination, handover.destination, losses.found);
    }
  }
}

std::vector<DetectedLoss> losses_of(const AlterConfig& alter, const State& fresh) {
  if (alter.resource.kind == ResourceKind::broker) {
    BrokerDefaults after = fresh.defaults;
    after.change(alter.resource, alter.changes);
    return losses_of_default_change(alter.resource, alter.changes, fresh.defaults, after);
  }
  const TopicState& topic = fresh.topics.at(alter.resource.name);
  const ConfigMap after = with_changes(topic.config, alter.changes);
  return losses_of_topic_change(alter.changes, {topic.config, fresh.defaults},
                                {after, fresh.defaults}, brokers_in(topic.assignment));
}

std::optional<DetectedLoss> first_unaccepted(std::vector<DetectedLoss> found,
                                             std::span<const DataLoss> accepted) {
  for (DetectedLoss& item : found) {
    if (!is_accepted(item.loss, accepted)) return std::move(item);
  }
  return std::nullopt;
}

}  // namespace

std::vector<DetectedLoss> losses_of_topic_change(std::span<const ConfigChange> changes,
                                                 const EffectiveConfig& before,
                                                 const EffectiveConfig& after,
                                                 std::span<const BrokerId> brokers) {
  std::vector<DetectedLoss> found;
  for (const ConfigChange& change : changes) {
    if (!can_discard_records(change.key)) continue;
    for (const BrokerId id : brokers) {
      add_if_loss({change.key, before.on(id, change.key), after.worst_case_on(id, change.key)},
                  config_on(after, id), id, found);
    }
  }
  return omit_brokers_if_all(std::move(found), brokers.size());
}

std::vector<DetectedLoss> losses_of_default_change(const ResourceKey& resource,
                                                   std::span<const ConfigChange> changes,
                                                   const BrokerDefaults& before,
                                                   const BrokerDefaults& after) {
  const auto single_broker = broker_id_of(resource);
  const BrokerDefaults old_defaults = single_broker ? before : assume_no_broker_overrides(before);
  const BrokerDefaults new_defaults = single_broker ? after : assume_no_broker_overrides(after);
  const std::vector<BrokerId> brokers = old_defaults.brokers_affected_by(resource);

  std::vector<DetectedLoss> found;
  for (const ConfigChange& change : changes) {
    const auto key = topic_synonym_of(change.key);
    if (!key) continue;
    for (const BrokerId id : brokers) {
      if (!single_broker &&
          (sets_own_value(before, id, change.key) || sets_own_value(after, id, change.key)))
        continue;
      const auto from =
          change.from ? change.from : EffectiveConfig{no_overrides, old_defaults}.on(id, *key);
      const auto to =
          change.to ? change.to : EffectiveConfig{no_overrides, new_defaults}.on(id, *key);
      add_if_loss({std::string(*key), from, to}, unknown_config, id, found);
    }
  }
  if (changes_log_config(changes))
    add_lost_static_retention(brokers, old_defaults, new_defaults, found);
  return omit_brokers_if_all(std::move(found), brokers.size());
}

MoveLosses losses_of_moves(std::span<const Move> moves, const EffectiveConfig& config) {
  MoveLosses losses;
  std::set<std::pair<Replicas, Replicas>> compared;
  for (const Move& move : moves) {
    if (!compared.emplace(move.from, move.to).second) continue;
    for (const Handover& handover : handovers_in(move))
      compare_destination(handover, move.from, config, losses);
  }
  return losses;
}

bool relies_on_defaults(const Write& write) {
  if (std::holds_alternative<Reassign>(write)) return true;
  const auto* alter = std::get_if<AlterConfig>(&write);
  if (!alter) return false;
  if (alter->resource.kind == ResourceKind::broker) return changes_log_config(alter->changes);
  if (alter->resource.kind != ResourceKind::topic) return false;
  // If the write is accepted even when all defaults are unknown, their real values cannot matter.
  const BrokerDefaults unknown;
  const ConfigMap before = alter->expected.value_or(ConfigMap());
  const ConfigMap after = with_changes(before, alter->changes);
  return first_unaccepted(losses_of_topic_change(alter->changes, {before, unknown},
                                                 {after, unknown}, std::array{no_leader}),
                          alter->accepted_losses)
      .has_value();
}

std::optional<DetectedLoss> unaccepted_loss(const Write& write, const State& fresh) {
  if (const auto* alter = std::get_if<AlterConfig>(&write))
    return first_unaccepted(losses_of(*alter, fresh), alter->accepted_losses);
  const auto* reassign = std::get_if<Reassign>(&write);
  if (!reassign) return std::nullopt;
  const EffectiveConfig config{fresh.topics.at(reassign->topic).config, fresh.defaults};
  return first_unaccepted(losses_of_moves(reassign->moves, config).found,
                          reassign->accepted_losses);
}

std::string describe_unaccepted(const DataLoss& loss) {
  return fmt::format("{} would now go from {} to {}, which may discard records without consent",
                     loss.key, describe_effective(loss.key, loss.from),
                     describe_effective(loss.key, loss.to));
}

bool is_accepted(const DataLoss& loss, std::span<const DataLoss> accepted) {
  return std::ranges::any_of(accepted,
                             [&](const DataLoss& item) { return consent_covers(item, loss); });
}

}  // namespace topickeeper

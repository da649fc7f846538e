#include "cluster/data_loss.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

const ConfigMap no_overrides;

OtherConfig config_on(const EffectiveConfig& config, BrokerId broker) {
  return [config, broker](std::string_view key) { return config.on(broker, key); };
}

// Brokers with the same values share an entry.
void note_loss(DataLoss loss, const OtherConfig& other, BrokerId broker,
               std::vector<DetectedLoss>& found) {
  auto same = std::ranges::find(found, loss, &DetectedLoss::loss);
  std::string consequence = consequence_of(loss, other);
  if (consequence.empty()) return;
  if (same == found.end()) same = found.insert(same, {std::move(loss), std::move(consequence)});
  if (!contains(same->brokers, broker)) same->brokers.push_back(broker);
}

std::vector<DetectedLoss> naming_only_some(std::vector<DetectedLoss> found, size_t brokers) {
  for (DetectedLoss& one : found) {
    if (one.brokers.size() == brokers) one.brokers.clear();
  }
  return found;
}

bool sets_own_value(const BrokerDefaults& defaults, BrokerId broker, std::string_view key) {
  const BrokerConfigLayers* layers = find_in(defaults.brokers, broker);
  return layers && layers->dynamic && layers->dynamic->contains(key);
}

// A broker that cannot be asked either follows the cluster's default or is not touched by it.
BrokerDefaults following_the_default(BrokerDefaults defaults) {
  if (defaults.brokers.empty()) defaults.brokers[no_leader];
  for (auto& [id, layers] : defaults.brokers) layers.dynamic = layers.dynamic.value_or(ConfigMap());
  return defaults;
}

// A topic may override any of the other keys.
std::optional<std::string> any_topic(std::string_view /*key*/) { return std::nullopt; }

bool changes_log_config(std::span<const ConfigChange> changes) {
  return std::ranges::any_of(
      changes, [](const ConfigChange& change) { return topic_synonym_of(change.key).has_value(); });
}

void note_lost_static_retention(std::span<const BrokerId> brokers, const BrokerDefaults& before,
                                const BrokerDefaults& after, std::vector<DetectedLoss>& found) {
  const std::string key = "retention.ms";
  for (const BrokerId id : brokers) {
    if (!after.static_retention_is_at_risk(id)) continue;
    note_loss({key, EffectiveConfig{no_overrides, before}.on(id, key),
               std::optional<std::string>(builtin_default(key))},
              any_topic, id, found);
  }
}

// Brokers to move from, and the one that takes their place.
struct Succession {
  Replicas sources;
  BrokerId destination;
};

// A follower deletes by its own config, so records also go when it merely becomes the leader.
std::vector<Succession> successions_in(const Move& move) {
  std::vector<Succession> successions;
  const Replicas leaving = Move{.from = move.to, .to = move.from}.added();
  for (const BrokerId id : move.added()) successions.push_back({leaving, id});
  if (!move.from.empty() && !move.to.empty() && move.to.front() != move.from.front())
    successions.push_back({{move.from.front()}, move.to.front()});
  return successions;
}

// Unlike a change of cleanup.policy, a move is held back only if records really would go.
bool move_has_effect(const DataLoss& loss, const OtherConfig& destination) {
  if (loss.key.starts_with("retention."))
    return may_include(destination("cleanup.policy"), "delete");
  const auto begins = [&](std::string_view mode) {
    return may_include(loss.to, mode) && !may_include(loss.from, mode);
  };
  return loss.key != "cleanup.policy" || begins("delete") || begins("compact");
}

void compare_destination(const Succession& succession, const Replicas& holders,
                         const EffectiveConfig& config, MoveLosses& losses) {
  const OtherConfig destination = config_on(config, succession.destination);
  for (const std::string_view key : discarding_keys()) {
    if (!differs_by_replica(key) || config.overrides.contains(key)) continue;
    const auto is_known = [&](BrokerId id) { return config.on(id, key).has_value(); };
    const Replicas& sources =
        std::ranges::any_of(succession.sources, is_known) ? succession.sources : holders;
    const auto to = config.worst_case_on(succession.destination, key);
    if (!to || std::ranges::none_of(sources, is_known)) {
      // Not every release has the keys on timestamps.
      losses.unknown = losses.unknown || !key.starts_with("message.timestamp.");
      continue;
    }
    for (const BrokerId source : sources) {
      DataLoss loss{std::string(key), config.on(source, key), to};
      if (loss.from && loss.from != to && move_has_effect(loss, destination))
        note_loss(std::move(loss), destination, succession.destination, losses.found);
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
  for (DetectedLoss& one : found) {
    if (!is_accepted(one.loss, accepted)) return std::move(one);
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
      note_loss({change.key, before.on(id, change.key), after.worst_case_on(id, change.key)},
                config_on(after, id), id, found);
    }
  }
  return naming_only_some(std::move(found), brokers.size());
}

std::vector<DetectedLoss> losses_of_default_change(const ResourceKey& resource,
                                                   std::span<const ConfigChange> changes,
                                                   const BrokerDefaults& before,
                                                   const BrokerDefaults& after) {
  const auto only = broker_id_of(resource);
  const BrokerDefaults old_defaults = only ? before : following_the_default(before);
  const BrokerDefaults new_defaults = only ? after : following_the_default(after);
  const std::vector<BrokerId> brokers = old_defaults.brokers_affected_by(resource);

  std::vector<DetectedLoss> found;
  for (const ConfigChange& change : changes) {
    const auto key = topic_synonym_of(change.key);
    if (!key) continue;
    for (const BrokerId id : brokers) {
      if (!only &&
          (sets_own_value(before, id, change.key) || sets_own_value(after, id, change.key)))
        continue;
      const auto from =
          change.from ? change.from : EffectiveConfig{no_overrides, old_defaults}.on(id, *key);
      const auto to =
          change.to ? change.to : EffectiveConfig{no_overrides, new_defaults}.on(id, *key);
      note_loss({std::string(*key), from, to}, any_topic, id, found);
    }
  }
  if (changes_log_config(changes))
    note_lost_static_retention(brokers, old_defaults, new_defaults, found);
  return naming_only_some(std::move(found), brokers.size());
}

MoveLosses losses_of_moves(std::span<const Move> moves, const EffectiveConfig& config) {
  MoveLosses losses;
  std::set<std::pair<Replicas, Replicas>> compared;
  for (const Move& move : moves) {
    if (!compared.emplace(move.from, move.to).second) continue;
    for (const Succession& succession : successions_in(move))
      compare_destination(succession, move.from, config, losses);
  }
  return losses;
}

bool relies_on_defaults(const Write& write) {
  if (std::holds_alternative<Reassign>(write)) return true;
  const auto* alter = std::get_if<AlterConfig>(&write);
  if (!alter) return false;
  if (alter->resource.kind == ResourceKind::broker) return changes_log_config(alter->changes);
  if (alter->resource.kind != ResourceKind::topic) return false;
  // What is accepted even with every default at its worst needs no second look.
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
  return std::ranges::any_of(accepted, [&](const DataLoss& one) { return covers(one, loss); });
}

}  // namespace topickeeper

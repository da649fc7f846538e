#include "reconciler/writes/observe.h"

#include <algorithm>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/expectation.h"
#include "cluster/moves.h"
#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

Observation missing(std::string detail) { return {Observation::Kind::missing, std::move(detail)}; }

Observation observe_leaders(const std::string& topic, int first, const State& fresh) {
  const Assignment& assignment = fresh.topics.at(topic).assignment;

  std::vector<std::string> leaderless;
  Assignment waiting_on;
  for (int partition = first; partition < count_of(assignment); ++partition) {
    if (fresh.brokers.contains(fresh.health_of(topic, partition).leader)) continue;
    leaderless.push_back(std::to_string(partition));
    waiting_on.push_back(assignment[partition]);
  }
  if (leaderless.empty()) return {};
  std::string detail = fmt::format("no leader for partition {}", join_some(leaderless));
  if (const auto down = fresh.down_brokers(waiting_on); !down.empty()) {
    detail += "; " + describe_down_brokers(down);
  }
  return {Observation::Kind::pending, detail, count_of(leaderless)};
}

// These check the result and not who produced it, since a concurrent writer may have made the same
// change first.

Observation observe_one(const CreateTopic& create, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, create.topic);
  if (!live) return missing("it does not exist");
  if (auto reason = identity_mismatch(live, {})) return missing(*reason);
  const Features& features = fresh.capabilities.features;
  const auto factor = features.has(Feature::replica_lists)
                          ? uniform_replication_factor(live->target_assignment())
                          : create.replication_factor;
  if ((create.partitions != 0 && count_of(live->assignment) != create.partitions) ||
      (create.replication_factor != 0 && factor != create.replication_factor)) {
    return missing(fmt::format("it exists with {} and a replication factor of {}, not {} and {}",
                               counted(count_of(live->assignment), "partition"), factor.value_or(0),
                               create.partitions, create.replication_factor));
  }
  if (!create.assignment.empty() && features.has(Feature::replica_lists) &&
      live->target_assignment() != create.assignment) {
    return missing("it exists, but on other brokers");
  }
  // Some clusters add overrides of their own to a new topic.
  auto differences = diff_configs(live->config, create.config);
  std::erase_if(differences, [&](const ConfigChange& change) {
    return !change.to || features.may_ignore(change.key);
  });
  if (!differences.empty()) return missing("it exists, but " + describe_differences(differences));
  return observe_leaders(create.topic, 0, fresh);
}

Observation observe_one(const AddPartitions& add, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, add.topic);
  if (auto reason = identity_mismatch(live, add.identity)) return missing(*reason);
  const size_t wanted = add.existing.size() + add.count;
  if (live->assignment.size() != wanted) {
    return missing(
        fmt::format("it has {}, not {}", counted(count_of(live->assignment), "partition"), wanted));
  }
  return observe_leaders(add.topic, count_of(add.existing), fresh);
}

Observation observe_one(const AlterConfig& alter, const State& fresh) {
  // A topic that was already deleted, and has not been re-created, has no throttles to clear.
  if (alter.only_while && alter.resource.kind == ResourceKind::topic &&
      alter.identity == TopicIdentity()) {
    const TopicState* live = find_in(fresh.topics, alter.resource.name);
    if (!live || live->deleting) return {};
  }
  const auto config = config_to_alter(alter, fresh);
  if (!config) return missing(config.error().message);
  const auto differences = diff_configs(*config, with_changes(*config, alter.changes));
  return differences.empty() ? Observation() : missing(describe_differences(differences));
}

// A move counts as done once it has started. ReassignmentRunner tracks it from there.
Observation observe_one(const Reassign& reassign, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, reassign.topic);
  if (auto reason = identity_mismatch(live, reassign.identity)) return missing(*reason);
  for (const Move& move : reassign.moves) {
    const MoveStage stage = stage_of(move, *live);
    if (stage == MoveStage::running || stage == MoveStage::moved) continue;
    return missing(
        fmt::format("partition {} is not moving to {}", move.partition, to_string(move.to)));
  }
  return {};
}

Observation observe_one(const CancelMoves& cancel, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, cancel.topic);
  if (auto reason = identity_mismatch(live, {})) return missing(*reason);
  const auto moves = [&](int partition) { return live->moving.contains(partition); };
  return std::ranges::any_of(cancel.partitions, moves) ? missing("it is still moving")
                                                       : Observation();
}

Observation observe_one(const ElectLeaders& elect, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, elect.topic);
  if (auto reason = identity_mismatch(live, elect.identity)) return missing(*reason);
  std::vector<std::string> wrong_leader;
  for (const int partition : elect.partitions) {
    const bool exists = partition < count_of(live->assignment);
    if (exists &&
        fresh.health_of(elect.topic, partition).leader == live->assignment[partition].front())
      continue;
    wrong_leader.push_back(std::to_string(partition));
  }
  if (wrong_leader.empty()) return {};
  return {Observation::Kind::resend,
          fmt::format("partition {} is not led by its first replica", join_some(wrong_leader)),
          count_of(wrong_leader)};
}

Observation observe_one(const PutStoreEntry& put, const State& fresh) {
  if (value_in(fresh.store_entries, put.resource.name) == put.to) return {};
  return missing("the record holds something else");
}

Observation observe_one(const DeleteTopic& deletion, const State& fresh) {
  const TopicState* live = find_in(fresh.topics, deletion.topic);
  if (!live) return {};
  if (live->deleting) {
    const auto down = fresh.down_brokers(live->assignment);
    return {Observation::Kind::pending,
            "it is marked for deletion and still there" +
                (down.empty() ? "" : "; " + describe_down_brokers(down)),
            1};
  }
  if (auto reason = identity_mismatch(live, deletion.identity)) return missing(*reason);
  return missing("Kafka kept the topic, as it does when delete.topic.enable is off");
}

}  // namespace

bool needs_health(const Write& write) {
  return std::holds_alternative<CreateTopic>(write) ||
         std::holds_alternative<AddPartitions>(write) ||
         std::holds_alternative<ElectLeaders>(write);
}

Observation observe(const Write& write, const State& fresh) {
  return std::visit([&](const auto& alternative) { return observe_one(alternative, fresh); },
                    write);
}

std::optional<std::string> unreported_part(const Write& write, const State& fresh) {
  const auto* create = std::get_if<CreateTopic>(&write);
  if (!create) return std::nullopt;
  const Features& features = fresh.capabilities.features;
  std::vector<std::string> parts = keys_of(create->config);
  std::erase_if(parts, [&](const std::string& key) { return !features.may_ignore(key); });
  if ((create->replication_factor != 0 || !create->assignment.empty()) &&
      !features.has(Feature::replica_lists))
    parts.emplace_back("its replicas");
  if (parts.empty()) return std::nullopt;
  return "the cluster does not report " + join(parts, ", ");
}

Observation observe_accepted(const Write& write, const State& fresh) {
  const auto* alter = std::get_if<AlterConfig>(&write);
  if (!alter || alter->resource.kind != ResourceKind::broker) return observe(write, fresh);
  const ConfigMap config = fresh.config_of(alter->resource).value_or(ConfigMap());
  AlterConfig as_shown = *alter;
  for (ConfigChange& change : as_shown.changes) {
    if (change.to && value_in(config, change.key) == hidden_rate) change.to = hidden_rate;
  }
  return observe_one(as_shown, fresh);
}

}  // namespace topickeeper

#include "cluster/store/entries.h"
#include "report/status/status.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

bool try_as(Simulation& sim, std::string_view who, const Write& write) {
  if (sim.cluster.check_in_kafka(write)) return false;
  sim.store(write, who);
  sim.last_foreign_change = sim.now;
  sim.concurrent_write_sequence = sim.sequence;
  return true;
}

std::string choose_topic(Simulation& sim, const ResourceKey& about) {
  const bool ordinary = about.kind == ResourceKind::topic && about.name.size() == 1;
  return ordinary ? about.name : any_ordinary_topic(sim.rng);
}

void create_as(Simulation& sim, std::string_view who, const std::string& name) {
  try_as(sim, who, CreateTopic{.topic = name, .assignment = any_assignment(sim.rng, 1, 1)});
}

// Deletes the topic without waiting for the controller, and creates another of the same name.
void recreate_topic(Simulation& sim, const std::string& name) {
  sim.trace("rival: delete {}, to create it again", name);
  sim.cluster.state.topics.erase(name);
  sim.history.update(sim.cluster, sim.now);
  create_as(sim, "rival", name);
  ++sim.coverage.situations["namesake"];
}

void move_concurrently(Simulation& sim, const std::string& name, const TopicState& topic) {
  SeededRandom& rng = sim.rng;
  const int partition = rng.between(0, count_of(topic.assignment) - 1);
  if (topic.moving.contains(partition) && rng.one_in(2)) {
    try_as(sim, "rival", CancelMoves{name, {partition}});
    return;
  }
  const Replicas target = any_assignment(rng, 1, rng.between(1, 3)).front();
  const Move move{partition, topic.assignment[partition], target};
  if (try_as(sim, "rival", Reassign{name, {}, {move}}))
    sim.moves.started[{name, partition}] = {move, topic.identity, sim.now};
}

void change_entity_concurrently(Simulation& sim, const ResourceKey& resource) {
  const bool is_acl = resource.kind == ResourceKind::acl;
  ConfigChange change{is_acl ? "granted" : "producer_byte_rate"};
  if (!sim.rng.one_in(3)) change.to = is_acl ? "true" : std::to_string(sim.rng.between(1, 4));
  try_as(sim, "rival", AlterConfig{resource, {}, {change}});
}

}  // namespace

void throttle_concurrently(Simulation& sim, const ResourceKey& resource) {
  const bool of_broker = resource.kind == ResourceKind::broker;
  ConfigChange change{fmt::format("{}.replication.throttled.{}",
                                  sim.rng.one_in(2) ? "leader" : "follower",
                                  of_broker ? "rate" : "replicas")};
  if (!sim.rng.one_in(4))
    change.to =
        fmt::format("{}{}{}", sim.sequence + 1, of_broker ? "" : ":", foreign_throttle_mark);
  if (!try_as(sim, "rival", AlterConfig{resource, {}, {change}})) return;
  ThrottleHistory& throttles = *sim.throttle_history(resource);
  throttles.foreign = with_changes(throttles.foreign, {change});
  throttles.foreign_change = sim.now;
}

void change_default_concurrently(Simulation& sim) {
  SeededRandom& rng = sim.rng;
  ConfigChange change{"log.retention.ms"};
  if (!rng.one_in(3)) change.to = any_retention(rng);
  try_as(sim, "rival", AlterConfig{any_broker_or_default(rng), {}, {change}});
}

void pause_something(Simulation& sim) {
  const std::string glob = sim.rng.one_in(3) ? "*" : any_ordinary_topic(sim.rng);
  const Instant until = sim.now + round_length * sim.rng.between(2, 12);
  const PauseEntry entry{glob, epoch_ms(WallTime(until.time_since_epoch()))};
  try_as(sim, "operator", PutStoreEntry{pause_entry_key(glob), {}, encode(entry)});
  sim.pauses[glob] = {sim.now, until};
  sim.paused_until = std::max(sim.paused_until, until);
}

void lift_pauses(Simulation& sim) {
  for (const auto& [glob, span] : std::exchange(sim.pauses, {}))
    try_as(sim, "operator", PutStoreEntry{pause_entry_key(glob)});
}

void write_concurrently(Simulation& sim, const ResourceKey& about) {
  SeededRandom& rng = sim.rng;
  const bool of_entity = about.kind == ResourceKind::quota || about.kind == ResourceKind::acl;
  if (of_entity || (about.name.empty() && rng.one_in(6)))
    return change_entity_concurrently(sim, of_entity ? about : any_quota_or_acl(rng));
  if (about.kind == ResourceKind::broker) return throttle_concurrently(sim, about);
  const std::string name = choose_topic(sim, about);
  const TopicState* topic = find_in(sim.cluster.state.topics, name);
  if (!topic) return create_as(sim, "rival", name);
  switch (rng.between(0, 8)) {
    case 0:
      return throttle_concurrently(sim, broker_key(rng.between(1, broker_count)));
    case 1:
      return throttle_concurrently(sim, topic_key(name));
    case 2:
      return recreate_topic(sim, name);
    case 3:
      try_as(sim, "rival", DeleteTopic{name, topic->identity});
      return;
    case 4: {
      const int factor = count_of(topic->target_assignment().front());
      try_as(sim, "rival",
             AddPartitions{name, {}, topic->assignment, 1, any_assignment(rng, 1, factor)});
      return;
    }
    case 5:
    case 6:
      return move_concurrently(sim, name, *topic);
    default: {
      ConfigChange change{rng.one_in(2) ? "retention.ms" : "segment.ms"};
      if (!rng.one_in(4)) change.to = std::to_string(rng.between(1, 4) * 1000000);
      try_as(sim, "rival", AlterConfig{topic_key(name), {}, {change}});
    }
  }
}

void run_client(Simulation& sim, const ResourceKey& about) {
  FakeCluster& cluster = sim.cluster;
  const std::string name = choose_topic(sim, about);
  if (!cluster.state.topics.contains(name)) {
    create_as(sim, "producer", name);
    ++sim.coverage.situations["auto-created topic"];
  }
  const std::string& id = cluster.state.topics.at(name).identity.id;
  TopicUsage& usage = cluster.usage.at(name);
  sim.last_foreign_change = sim.now;
  if (sim.rng.one_in(2)) {
    sim.trace("producer: write to {}", name);
    ++*usage.records;
    sim.filled_at.try_emplace(id, ++sim.sequence);
  } else if (sim.consumed_since.erase(id) == 0) {
    sim.trace("consumer: join {}", name);
    usage.active_groups = {{"readers"}};
    sim.consumed_since[id] = ++sim.sequence;
  } else {
    sim.trace("consumer: leave {}", name);
    usage.active_groups->clear();
  }
}

}  // namespace topickeeper::testing

#include "cluster/store/entries.h"
#include "report/status/status.h"
#include "tests/simulation/scenario.h"

namespace topickeeper::testing {
namespace {

bool try_as(World& world, std::string_view who, const Write& write) {
  if (world.cluster.refusal(write)) return false;
  world.store(write, who);
  world.last_foreign_change = world.now;
  world.rival_moment = world.moment;
  return true;
}

std::string choose_topic(World& world, const ResourceKey& about) {
  const bool ordinary = about.kind == ResourceKind::topic && about.name.size() == 1;
  return ordinary ? about.name : any_ordinary_topic(world.rng);
}

void create_as(World& world, std::string_view who, const std::string& name) {
  try_as(world, who, CreateTopic{.topic = name, .assignment = any_assignment(world.rng, 1, 1)});
}

// As if the controller had carried out a delete at once.
void replace_with_namesake(World& world, const std::string& name) {
  world.trace("rival: delete {}, to create it again", name);
  world.cluster.state.topics.erase(name);
  world.history.record(world.cluster, world.now);
  create_as(world, "rival", name);
  ++world.tally.situations["namesake"];
}

void move_as_rival(World& world, const std::string& name, const TopicState& topic) {
  SeededRandom& rng = world.rng;
  const int partition = rng.between(0, count_of(topic.assignment) - 1);
  if (topic.moving.contains(partition) && rng.one_in(2)) {
    try_as(world, "rival", CancelMoves{name, {partition}});
    return;
  }
  const Replicas target = any_assignment(rng, 1, rng.between(1, 3)).front();
  try_as(world, "rival", Reassign{name, {}, {{partition, topic.assignment[partition], target}}});
}

void change_entity_as_rival(World& world, const ResourceKey& resource) {
  const bool is_acl = resource.kind == ResourceKind::acl;
  ConfigChange change{is_acl ? "granted" : "producer_byte_rate"};
  if (!world.rng.one_in(3)) change.to = is_acl ? "true" : std::to_string(world.rng.between(1, 4));
  try_as(world, "rival", AlterConfig{resource, {}, {change}});
}

}  // namespace

void rival_throttles(World& world, const ResourceKey& resource) {
  const bool of_broker = resource.kind == ResourceKind::broker;
  ConfigChange change{fmt::format("{}.replication.throttled.{}",
                                  world.rng.one_in(2) ? "leader" : "follower",
                                  of_broker ? "rate" : "replicas")};
  if (!world.rng.one_in(4))
    change.to =
        fmt::format("{}{}{}", world.moment + 1, of_broker ? "" : ":", foreign_throttle_mark);
  if (!try_as(world, "rival", AlterConfig{resource, {}, {change}})) return;
  ThrottleLedger& ledger = *world.ledger_of(resource);
  ledger.foreign = with_changes(ledger.foreign, {change});
  ledger.foreign_change = world.now;
}

void rival_changes_default(World& world) {
  SeededRandom& rng = world.rng;
  ConfigChange change{"log.retention.ms"};
  if (!rng.one_in(3)) change.to = any_retention(rng);
  try_as(world, "rival", AlterConfig{any_broker_or_default(rng), {}, {change}});
}

void pause_something(World& world) {
  const std::string glob = world.rng.one_in(3) ? "*" : any_ordinary_topic(world.rng);
  const Instant until = world.now + round_length * world.rng.between(2, 12);
  const PauseEntry record{glob, epoch_ms(WallTime(until.time_since_epoch()))};
  try_as(world, "operator", PutStoreEntry{pause_entry_key(glob), {}, encode(record)});
  world.pauses[glob] = {world.now, until};
  world.paused_until = std::max(world.paused_until, until);
}

void lift_pauses(World& world) {
  for (const auto& [glob, span] : std::exchange(world.pauses, {}))
    try_as(world, "operator", PutStoreEntry{pause_entry_key(glob)});
}

void rival_acts(World& world, const ResourceKey& about) {
  SeededRandom& rng = world.rng;
  const bool of_entity = about.kind == ResourceKind::quota || about.kind == ResourceKind::acl;
  if (of_entity || (about.name.empty() && rng.one_in(6)))
    return change_entity_as_rival(world, of_entity ? about : any_quota_or_acl(rng));
  if (about.kind == ResourceKind::broker) return rival_throttles(world, about);
  const std::string name = choose_topic(world, about);
  const TopicState* topic = find_in(world.cluster.state.topics, name);
  if (!topic) return create_as(world, "rival", name);
  switch (rng.between(0, 8)) {
    case 0:
      return rival_throttles(world, broker_key(rng.between(1, broker_count)));
    case 1:
      return rival_throttles(world, topic_key(name));
    case 2:
      return replace_with_namesake(world, name);
    case 3:
      try_as(world, "rival", DeleteTopic{name, topic->identity});
      return;
    case 4: {
      const int factor = count_of(topic->target_assignment().front());
      try_as(world, "rival",
             AddPartitions{name, {}, topic->assignment, 1, any_assignment(rng, 1, factor)});
      return;
    }
    case 5:
    case 6:
      return move_as_rival(world, name, *topic);
    default: {
      ConfigChange change{rng.one_in(2) ? "retention.ms" : "segment.ms"};
      if (!rng.one_in(4)) change.to = std::to_string(rng.between(1, 4) * 1000000);
      try_as(world, "rival", AlterConfig{topic_key(name), {}, {change}});
    }
  }
}

void client_acts(World& world, const ResourceKey& about) {
  FakeCluster& cluster = world.cluster;
  const std::string name = choose_topic(world, about);
  if (!cluster.state.topics.contains(name)) {
    create_as(world, "producer", name);
    ++world.tally.situations["auto-created topic"];
  }
  const std::string& id = cluster.state.topics.at(name).identity.id;
  TopicUsage& usage = cluster.usage.at(name);
  world.last_foreign_change = world.now;
  if (world.rng.one_in(2)) {
    world.trace("producer: write to {}", name);
    ++*usage.records;
    world.filled_at.try_emplace(id, ++world.moment);
  } else if (world.consumed_since.erase(id) == 0) {
    world.trace("consumer: join {}", name);
    usage.active_groups = {{"readers"}};
    world.consumed_since[id] = ++world.moment;
  } else {
    world.trace("consumer: leave {}", name);
    usage.active_groups->clear();
  }
}

}  // namespace topickeeper::testing

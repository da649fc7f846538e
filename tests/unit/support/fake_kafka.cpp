#include <set>

#include "cluster/resources/topic_name.h"
#include "tests/unit/support/fake_cluster.h"

// The half of FakeCluster that plays Kafka: what it rejects, what it stores, and what it then does.
namespace topickeeper::testing {
namespace {

using Refused = std::optional<WriteOutcome>;

WriteOutcome stale_write(std::string why) { return {WriteOutcome::Kind::stale, std::move(why)}; }
WriteOutcome invalid(std::string why) { return {WriteOutcome::Kind::rejected, std::move(why)}; }

Refused check_replicas(const Assignment& assignment) {
  for (const Replicas& replicas : assignment) {
    if (replicas.empty() || std::set(replicas.begin(), replicas.end()).size() != replicas.size())
      return invalid("that is not a replica list");
  }
  return std::nullopt;
}

Refused check_creation(const CreateTopic& create, const State& state) {
  if (state.topics.contains(create.topic)) return stale_write("it already exists");
  for (const auto& [name, topic] : state.topics) {
    if (collision_key(name) == collision_key(create.topic)) return invalid("its name collides");
  }
  if (create.assignment.empty() && create.replication_factor > count_of(state.brokers))
    return invalid("there are too few brokers");
  return check_replicas(create.assignment);
}

// Kafka is told the new total, not how many to add.
Refused check_growth(const AddPartitions& add, const TopicState& topic, const State& state) {
  const int missing = count_of(add.existing) + add.count - count_of(topic.assignment);
  if (missing <= 0) return stale_write("it already has that many partitions");
  if (!add.added.empty() && count_of(add.added) != missing)
    return invalid("the assignment does not fit");
  if (add.added.empty() && topic.target_assignment().front().size() > state.brokers.size())
    return invalid("there are too few brokers");
  return check_replicas(add.added);
}

Refused check_moves(const Reassign& reassign, const TopicState& topic) {
  for (const Move& move : reassign.moves) {
    if (move.partition >= count_of(topic.assignment)) return stale_write("no such partition");
    if (auto refused = check_replicas({move.to})) return refused;
  }
  return std::nullopt;
}

Replicas without(Replicas replicas, const Replicas& unwanted) {
  std::erase_if(replicas, [&](BrokerId id) { return contains(unwanted, id); });
  return replicas;
}

}  // namespace

Refused FakeCluster::check_in_kafka(const Write& write) const {
  if (const auto* create = std::get_if<CreateTopic>(&write)) return check_creation(*create, state);
  const auto [kind, name] = resource_of(write);
  if (kind != ResourceKind::topic) return std::nullopt;
  const TopicState* topic = find_in(state.topics, name);
  if (!topic || topic->deleting) return stale_write("there is no such topic");
  if (const auto* add = std::get_if<AddPartitions>(&write))
    return check_growth(*add, *topic, state);
  if (const auto* reassign = std::get_if<Reassign>(&write)) return check_moves(*reassign, *topic);
  const auto* deletion = std::get_if<DeleteTopic>(&write);
  if (deletion && backend_kind == BackendKind::admin && deletion->identity != topic->identity)
    return stale_write("there is no topic with that id");
  return std::nullopt;
}

void FakeCluster::store(const Write& write) {
  std::visit([&](const auto& held) { apply(held); }, write);
  ++writes_made;
}

Replicas FakeCluster::live_among(Replicas replicas) const {
  std::erase_if(replicas, [&](BrokerId id) { return !is_live(id); });
  return replicas;
}

Assignment FakeCluster::place(int partitions, int replication_factor) const {
  Replicas ring;
  for (const auto& [id, broker] : state.brokers) ring.push_back(id);
  Assignment placed;
  while (count_of(placed) < std::max(partitions, 1)) {
    placed.emplace_back(ring.begin(), ring.begin() + std::max(replication_factor, 1));
    std::ranges::rotate(ring, ring.begin() + 1);
  }
  return placed;
}

void FakeCluster::apply(const CreateTopic& create) {
  state.topics[create.topic] = {
      .identity = {"new-" + std::to_string(writes_made)},
      .assignment = create.assignment.empty() ? place(create.partitions, create.replication_factor)
                                              : create.assignment,
      .config = create.config};
  health_.erase(create.topic);
  usage[create.topic] = {0, std::vector<std::string>()};
}

void FakeCluster::apply(const AddPartitions& add) {
  TopicState& topic = state.topics.at(add.topic);
  const Assignment added =
      add.added.empty() ? place(count_of(add.existing) + add.count - count_of(topic.assignment),
                                count_of(topic.target_assignment().front()))
                        : add.added;
  topic.assignment.insert(topic.assignment.end(), added.begin(), added.end());
}

void FakeCluster::apply(const AlterConfig& alter) {
  const auto& [kind, name] = alter.resource;
  ConfigMap* overrides = kind == ResourceKind::topic ? &state.topics.at(name).config : nullptr;
  if (!overrides)
    overrides =
        kind == ResourceKind::broker ? &broker_configs[name] : &entity_configs[alter.resource];
  *overrides = with_changes(*overrides, alter.changes);
}

// While a partition moves, its assignment lists the target and then the replicas to be removed.
void FakeCluster::apply(const Reassign& reassign) {
  TopicState& topic = state.topics.at(reassign.topic);
  for (const Move& move : reassign.moves) {
    Replicas& replicas = topic.assignment[move.partition];
    const Replicas original = without(replicas, topic.adding[move.partition]);
    topic.moving[move.partition] = replicas = move.to;
    topic.adding[move.partition] = without(move.to, original);
    std::ranges::copy(without(original, move.to), std::back_inserter(replicas));
  }
  state.reassignment_requested = backend_kind == BackendKind::zookeeper;
}

void FakeCluster::apply(const CancelMoves& cancel) {
  TopicState& topic = state.topics.at(cancel.topic);
  for (const int partition : cancel.partitions) {
    if (topic.moving.erase(partition) == 0) continue;
    Replicas& replicas = topic.assignment[partition];
    replicas = without(replicas, topic.adding[partition]);
    topic.adding.erase(partition);
  }
}

// Kafka tries an election once, and reports nothing if it fails.
void FakeCluster::apply(const ElectLeaders& elect) {
  for (const int partition : elect.partitions) {
    if (!controller_works || partition >= partitions_online(elect.topic)) continue;
    const BrokerId first = state.topics.at(elect.topic).assignment[partition].front();
    PartitionHealth& now = health(elect.topic, partition);
    if (is_live(first) && contains(now.in_sync, first)) now.leader = first;
  }
}

void FakeCluster::apply(const PutStoreEntry& put) {
  state.store_entries.erase(put.resource.name);
  if (put.to) state.store_entries[put.resource.name] = *put.to;
}

// Only ZooKeeper shows that a topic is being deleted.
void FakeCluster::apply(const DeleteTopic& deletion) {
  if (backend_kind == BackendKind::zookeeper) {
    state.topics.at(deletion.topic).deleting = true;
  } else {
    state.topics.erase(deletion.topic);
  }
}

void FakeCluster::set_in_sync(const std::string& topic, int partition, const Replicas& replicas) {
  PartitionHealth& now = health(topic, partition);
  now.in_sync = live_among(replicas);
  if (!contains(now.in_sync, now.leader))
    now.leader = now.in_sync.empty() ? no_leader : now.in_sync.front();
}

void FakeCluster::finish_moves(const std::string& name, const std::function<bool()>& delays) {
  TopicState& topic = state.topics.at(name);
  std::erase_if(topic.moving, [&](const auto& move) {
    const auto& [partition, target] = move;
    if (partition >= partitions_online(name) || !is_live(health(name, partition).leader))
      return false;
    const Replicas& awaited =
        backend_kind == BackendKind::zookeeper ? target : topic.adding[partition];
    if (live_among(awaited) != awaited || live_among(target).empty() || delays()) return false;
    topic.assignment[partition] = target;
    topic.adding.erase(partition);
    set_in_sync(name, partition, target);
    return true;
  });
}

void FakeCluster::tick(const std::function<bool()>& delays) {
  if (!controller_works) return;
  std::erase_if(state.topics, [&](auto& entry) {
    const TopicState& topic = entry.second;
    return topic.deleting && deletion_enabled && state.down_brokers(topic.assignment).empty() &&
           !delays();
  });
  std::erase_if(health_, [&](const auto& entry) { return !state.topics.contains(entry.first); });
  bool any_moving = false;
  for (auto& [name, topic] : state.topics) {
    topic.deleting = topic.deleting && deletion_enabled;
    TopicHealth& started = health_[name];
    while (started.size() < topic.assignment.size() && !delays()) {
      started.emplace_back();
      set_in_sync(name, count_of(started) - 1, topic.assignment[started.size() - 1]);
    }
    if (copying_works) finish_moves(name, delays);
    any_moving = any_moving || !topic.moving.empty();
  }
  state.reassignment_requested = state.reassignment_requested && any_moving;
}

void FakeCluster::stop_broker(BrokerId id) {
  stopped_.insert(state.brokers.extract(id));
  for (const auto& [name, partitions] : health_) {
    for (int partition = 0; partition < count_of(partitions); ++partition)
      set_in_sync(name, partition, partitions[partition].in_sync);
  }
}

void FakeCluster::start_broker(BrokerId id) {
  state.brokers.insert(stopped_.extract(id));
  for (const auto& [name, topic] : state.topics) {
    for (int partition = 0; partition < partitions_online(name); ++partition) {
      const Replicas copying = value_in(topic.adding, partition).value_or(Replicas());
      set_in_sync(name, partition, without(topic.assignment[partition], copying));
    }
  }
}

}  // namespace topickeeper::testing

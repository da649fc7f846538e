#include "cluster/snapshot/snapshot.h"

#include "base/lookup.h"
#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"
#include "cluster/store/throttles.h"

namespace topickeeper {
namespace {

template <typename T>
void copy_named(std::span<const std::string> names, const ByName<T>& from, ByName<T>& to) {
  for (const std::string& name : names) {
    if (const T* fact = find_in(from, name)) to[name] = *fact;
  }
}

// Older snapshots have only the sizes of the replicas.
std::map<BrokerId, Disk> disks_from_sizes(const State& state) {
  std::map<BrokerId, Disk> disks;
  for (const auto& [name, partitions] : state.sizes) {
    for (const ReplicaSizes& replicas : partitions) {
      for (const auto& [id, bytes] : replicas) disks[id].bytes += bytes;
    }
  }
  if (disks.empty()) return disks;
  // A broker that has replicas but no sizes did not answer. One that has neither is empty.
  std::map<BrokerId, Broker> empty = state.brokers;
  for (const auto& [name, topic] : state.topics) {
    for (const BrokerId id : brokers_in(topic.assignment)) empty.erase(id);
  }
  for (const auto& [id, broker] : empty) disks[id];
  return disks;
}

// Returns each fact only when it is requested, so the planner sees the same state as on the live
// cluster.
class SnapshotPorts : public Reader, public Inspector {
 public:
  explicit SnapshotPorts(State state) : all_(std::move(state)) {}

  Result<State> read_cluster() override {
    State base = overview();
    base.topics = all_.topics;
    base.figures = all_.figures;
    return base;
  }

  Result<State> read_resources(std::span<const ResourceKey> resources) override {
    State some = overview();
    some.configs = all_.configs;
    for (const auto& [kind, name] : resources) {
      if (kind == ResourceKind::topic) copy_named({&name, 1}, all_.topics, some.topics);
    }
    return some;
  }

  Result<void> read_health(std::span<const std::string> names, State& state) override {
    copy_named(names, all_.health, state.health);
    return {};
  }

  void read_usage(std::span<const std::string> names, State& state) override {
    copy_named(names, all_.usage, state.usage);
  }
  void read_sizes(std::span<const std::string> names, State& state) override {
    copy_named(names, all_.sizes, state.sizes);
    state.cordoned = all_.cordoned;
  }
  void read_disks(State& state) override {
    state.disks = all_.disks.empty() ? disks_from_sizes(all_) : all_.disks;
  }
  void read_down_racks(State& state) override { state.down_racks = all_.down_racks; }
  void read_defaults(const std::set<BrokerId>& /*down*/, State& state) override {
    state.defaults = all_.defaults;
  }
  void read_store_topic(State& state) override {
    state.store_topic_entries = all_.store_topic_entries;
  }

 private:
  State overview() const {
    return {.cluster_id = all_.cluster_id,
            .snapshot_age = all_.snapshot_age,
            .capabilities = all_.capabilities,
            .write_block = all_.write_block,
            .brokers = all_.brokers,
            .store_entries = all_.store_entries,
            .principal = all_.principal,
            .store_denied = all_.store_denied,
            .reassignment_requested = all_.reassignment_requested,
            .release = all_.release};
  }

  State all_;
};

}  // namespace

Result<Snapshot> take_snapshot(const Backend& backend, State state, int64_t now) {
  RequiredFacts all{.resources = throttled_resources(state),
                    .defaults = true,
                    .store_topic_entries = true,
                    .cordoned = true,
                    .down_racks = true,
                    .disks = true};
  for (const EntityKind& entity : entity_kinds()) all.resources.push_back(all_of_kind(entity.kind));
  // `read_cluster` hides topics that we may not describe. Only their owner entries name them.
  for (const auto& [name, entry] : entries_in(state.store_entries, owner_entries)) {
    if (!state.topics.contains(name)) all.resources.push_back(topic_key(name));
  }
  for (const auto& [name, topic] : state.topics) all.health.push_back(name);
  all.usage = all.sizes = all.health;
  return read_required_facts(*backend.reader, *backend.inspector, all, state).map([&] {
    return Snapshot{std::move(state), now};
  });
}

Backend snapshot_backend(State state) {
  const auto ports = std::make_shared<SnapshotPorts>(std::move(state));
  return {ports, ports, nullptr};
}

}  // namespace topickeeper

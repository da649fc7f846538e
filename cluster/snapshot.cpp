#include "cluster/snapshot.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/entities.h"
#include "cluster/json.h"
#include "cluster/throttles.h"

// The names below are a stored format: renaming a field needs a new format version.
namespace topickeeper {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Abilities, validates_configs, reads_lag,
                                   moves_await_whole_target, places_replicas, hides_topics,
                                   cancels_moves)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Broker, rack)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PartitionHealth, leader, in_sync)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TopicUsage, records, active_groups, why_unknown)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(BrokerDefaults, partitions, replication_factor, config,
                                   open_without_acls)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Error, message, hint)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(State, cluster_id, abilities, write_block, brokers, topics,
                                   records, records_denied, principal, reassignment_requested,
                                   health, usage, sizes, defaults)

namespace {

template <typename T>
void copy_named(std::span<const std::string> names, const ByName<T>& from, ByName<T>& to) {
  for (const std::string& name : names) {
    if (const T* fact = find_in(from, name)) to[name] = *fact;
  }
}

// Hands out each fact only when asked, so the planner sees just what it would have seen live.
class Replay : public Reader, public Inspector {
 public:
  explicit Replay(State state) : all_(std::move(state)) {}

  Result<State> read_cluster() override {
    State base = overview();
    base.topics = all_.topics;
    return base;
  }

  Result<State> read_some(std::span<const ResourceKey> resources) override {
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
  }
  void read_defaults(State& state) override { state.defaults = all_.defaults; }

 private:
  State overview() const {
    return {.cluster_id = all_.cluster_id,
            .abilities = all_.abilities,
            .write_block = all_.write_block,
            .brokers = all_.brokers,
            .records = all_.records,
            .principal = all_.principal,
            .records_denied = all_.records_denied,
            .reassignment_requested = all_.reassignment_requested};
  }

  State all_;
};

Snapshot snapshot_from(const stored::Json& json) {
  if (json.value("kind", "") != "snapshot")
    throw std::invalid_argument("it was not written by snapshot");
  Snapshot snapshot{json.at("state"), json.at("taken")};
  for (const auto& entry : json.at("configs"))
    snapshot.state.configs[entry.at("resource")] = entry.at("config").get<ConfigMap>();
  for (const auto& [name, topic] : snapshot.state.topics) {
    const bool may_be_empty = topic.deleting || !topic.unreadable.empty();
    if ((topic.assignment.empty() && !may_be_empty) ||
        std::ranges::any_of(topic.assignment, &Replicas::empty)) {
      throw std::invalid_argument("its topic " + name + " has no replicas");
    }
  }
  return snapshot;
}

}  // namespace

Result<Snapshot> take_snapshot(const Backend& backend, State state, int64_t now) {
  Needs all{.resources = throttled_resources(state), .defaults = true};
  for (const ResourceKind kind : {ResourceKind::broker, ResourceKind::quota, ResourceKind::acl})
    all.resources.push_back(all_of_kind(kind));
  // A listing leaves out what we may not describe, and only owners' records name such topics.
  for (const auto& [name, record] : records_in(state.records, owner_records)) {
    if (!state.topics.contains(name)) all.resources.push_back(topic_key(name));
  }
  for (const auto& [name, topic] : state.topics) all.health.push_back(name);
  all.usage = all.sizes = all.health;
  return read_needs(*backend.reader, *backend.inspector, all, state).map([&] {
    return Snapshot{std::move(state), now};
  });
}

std::string encode(const Snapshot& snapshot) {
  stored::Json configs = stored::Json::array();
  for (const auto& [resource, config] : snapshot.state.configs) {
    if (config) configs.push_back({{"resource", resource}, {"config", *config}});
  }
  return stored::dump({{"kind", "snapshot"},
                       {"taken", snapshot.taken},
                       {"state", snapshot.state},
                       {"configs", configs}}) +
         "\n";
}

Result<Snapshot> decode_snapshot(std::string_view data) {
  return stored::parse(data, snapshot_from);
}

Backend replay(State state) {
  const auto ports = std::make_shared<Replay>(std::move(state));
  return {ports, ports, nullptr};
}

}  // namespace topickeeper

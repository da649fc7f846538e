#include "cluster/expectation.h"
#include "tests/unit/support/fake_cluster.h"

// The half of FakeCluster that plays a back end.
namespace topickeeper::testing {

Capabilities FakeCluster::capabilities() const {
  if (backend_kind == BackendKind::zookeeper) return {.moves_need_all_replicas_live = true};
  return {.validates_configs = true,
          .reads_lag = true,
          .places_replicas = true,
          .hides_topics = true,
          .cancels_moves = true,
          .moves_wait_only_for_new_replicas = true};
}

Result<State> FakeCluster::read_cluster() {
  State all = state;
  all.capabilities = capabilities();
  return all;
}

Result<State> FakeCluster::read_resources(std::span<const ResourceKey> resources) {
  State some{.cluster_id = state.cluster_id,
             .capabilities = capabilities(),
             .write_block = state.write_block,
             .brokers = state.brokers,
             .principal = state.principal,
             .store_denied = state.store_denied,
             .reassignment_requested = state.reassignment_requested,
             .release = state.release};
  for (const ResourceKey& resource : resources) {
    const auto& [kind, name] = resource;
    if (kind == ResourceKind::topic) {
      if (const TopicState* topic = find_in(state.topics, name)) some.topics.emplace(name, *topic);
    } else if (kind == ResourceKind::store_entry) {
      for (const auto& entry : state.store_entries) {
        if (name.ends_with('/') ? entry.first.starts_with(name) : entry.first == name)
          some.store_entries.insert(entry);
      }
    } else if (kind == ResourceKind::broker) {
      // Over the Admin API, a broker's config can only be read from that broker.
      const auto named = [&](const auto& broker) { return broker_key(broker.first) == resource; };
      const bool silent =
          backend_kind == BackendKind::admin && std::ranges::any_of(stopped_, named);
      some.configs[resource] =
          silent ? Result<ConfigMap>(fail("it is down")) : broker_configs[name];
    } else {
      some.configs.insert(entity_configs.begin(), entity_configs.end());
      some.configs[all_of_kind(kind)] = ConfigMap();
    }
  }
  return some;
}

Result<void> FakeCluster::read_health(std::span<const std::string> names, State& into) {
  for (const std::string& name : names) {
    const TopicState* topic = find_in(into.topics, name);
    if (!topic) continue;
    into.health[name] = value_in(health_, name).value_or(TopicHealth());
    into.health[name].resize(topic->assignment.size());
  }
  return {};
}

void FakeCluster::read_usage(std::span<const std::string> names, State& into) {
  for (const std::string& name : names) {
    if (!into.topics.contains(name)) continue;
    into.usage[name] = value_in(usage, name).value_or(TopicUsage{.why_unknown = "no answer"});
  }
}

// A replica is empty until it is in sync.
void FakeCluster::read_sizes(std::span<const std::string> names, State& into) {
  if (partition_bytes.empty()) return;
  for (const std::string& name : names) {
    if (!into.topics.contains(name) || !health_.contains(name)) continue;
    std::vector<int64_t> bytes = value_in(partition_bytes, name).value_or(std::vector<int64_t>());
    bytes.resize(health_.at(name).size());
    std::vector<ReplicaSizes>& sizes = into.sizes[name] = std::vector<ReplicaSizes>(bytes.size());
    for (size_t partition = 0; partition < bytes.size(); ++partition) {
      for (const BrokerId id : live_among(health_.at(name)[partition].in_sync))
        sizes[partition][id] = bytes[partition];
    }
  }
}

void FakeCluster::read_disks(State& into) {
  if (partition_bytes.empty()) return;
  State sized = state;
  read_sizes(keys_of(state.topics), sized);
  for (const auto& [id, broker] : state.brokers)
    into.disks[id] = {.capacity = value_in(capacities, id)};
  for (const auto& [name, partitions] : sized.sizes) {
    for (const ReplicaSizes& replicas : partitions) {
      for (const auto& [id, bytes] : replicas) into.disks[id].bytes += bytes;
    }
  }
}

// ZooKeeper has every broker's dynamic config. Anything else needs the broker to be up.
void FakeCluster::read_defaults(const std::set<BrokerId>& /*down*/, State& into) {
  BrokerDefaults& defaults = into.defaults = state.defaults;
  defaults.cluster = value_in(broker_configs, default_entity).value_or(ConfigMap());
  for (const auto* brokers : {&state.brokers, &stopped_}) {
    for (const auto& [id, broker] : *brokers) {
      BrokerConfigLayers& layers = defaults.brokers[id];
      if (is_live(id)) layers.static_values = value_in(static_configs, id).value_or(ConfigMap());
      if (is_live(id) || backend_kind == BackendKind::zookeeper)
        layers.dynamic = value_in(broker_configs, std::to_string(id)).value_or(ConfigMap());
    }
  }
}

std::optional<WriteOutcome> FakeCluster::check_in_backend(const Write& write,
                                                          const State& fresh) const {
  using enum WriteOutcome::Kind;
  if (const ResourceKey resource = resource_of(write); is_entity(resource.kind)) {
    if (const auto config = fresh.config_of(resource); !config)
      return WriteOutcome{retry, config.error().message};
  }
  if (auto difference = mismatch(write, fresh)) return WriteOutcome{stale, *difference};
  if (backend_kind == BackendKind::admin) return std::nullopt;
  if (const auto* create = std::get_if<CreateTopic>(&write); create && create->assignment.empty())
    return WriteOutcome{rejected, "it has no assignment"};
  if (std::holds_alternative<CancelMoves>(write))
    return WriteOutcome{rejected, "a move cannot be cancelled through ZooKeeper"};
  return std::nullopt;
}

std::vector<WriteOutcome> FakeCluster::write(std::span<const Write> writes) {
  // The moves of one batch share one request.
  const bool requested = state.reassignment_requested;
  std::vector<WriteOutcome> outcomes;
  for (const Write& write : writes) {
    const auto make = [&] {
      State fresh = *read_resources(resources_to_check({&write, 1}));
      fresh.reassignment_requested = requested;
      std::optional<WriteOutcome> failure = check_in_backend(write, fresh);
      if (!failure) failure = check_in_kafka(write);
      if (!failure) store(write);
      return failure.value_or(WriteOutcome());
    };
    outcomes.push_back(intercept ? intercept(write, make) : make());
  }
  return outcomes;
}

}  // namespace topickeeper::testing

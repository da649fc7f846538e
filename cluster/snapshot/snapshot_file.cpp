#include <algorithm>
#include <set>

#include "base/lookup.h"
#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"
#include "cluster/snapshot/snapshot.h"
#include "cluster/store/json.h"

namespace topickeeper {

void to_json(stored::Json& json, const KafkaVersion& version) { json = to_string(version); }

void from_json(const stored::Json& json, KafkaVersion& version) {
  const auto parsed = parse_kafka_version(json.get<std::string>());
  if (!parsed) throw std::invalid_argument(parsed.error().message);
  version = *parsed;
}

void fields(auto& io, stored::Is<ReleaseBounds> auto& release) {
  io("at_least", release.at_least);
  io("at_most", release.at_most);
}

void fields(auto& io, stored::Is<Error> auto& error) {
  io.required("message", error.message);
  io("hint", error.hint);
}

NLOHMANN_JSON_SERIALIZE_ENUM(Feature, {{Feature::replica_sizes, "replica_sizes"},  // or unknown
                                       {Feature::create_topics, "create_topics"},
                                       {Feature::default_counts, "default_counts"},
                                       {Feature::add_partitions, "add_partitions"},
                                       {Feature::delete_topics, "delete_topics"},
                                       {Feature::describe_configs, "describe_configs"},
                                       {Feature::alter_configs, "alter_configs"},
                                       {Feature::reassignments, "reassignments"},
                                       {Feature::elections, "elections"},
                                       {Feature::replica_lists, "replica_lists"}})

void fields(auto& io, stored::Is<Capabilities> auto& capabilities) {
  io("validates_configs", capabilities.validates_configs);
  io("reads_lag", capabilities.reads_lag);
  io("moves_await_whole_target", capabilities.moves_need_all_replicas_live);
  io("places_replicas", capabilities.places_replicas);
  io("hides_topics", capabilities.hides_topics);
  io("cancels_moves", capabilities.cancels_moves);
  io("uses_zookeeper", capabilities.uses_zookeeper);
  io("moves_wait_only_for_new_replicas", capabilities.moves_wait_only_for_new_replicas);
  io("missing_features", capabilities.features.missing);
  io("unlisted_configs", capabilities.features.unlisted_configs);
}

void fields(auto& io, stored::Is<Broker> auto& broker) { io("rack", broker.rack); }

void fields(auto& io, stored::Is<PartitionHealth> auto& health) {
  io("leader", health.leader);
  io("in_sync", health.in_sync);
}

void fields(auto& io, stored::Is<TopicUsage> auto& usage) {
  io("records", usage.records);
  io("active_groups", usage.active_groups);
  io.empty_if_unset("why_unknown", usage.why_unknown);
  io("stopped_groups", usage.stopped_groups);
}

void fields(auto& io, stored::Is<BrokerConfigLayers> auto& layers) {
  io("dynamic", layers.dynamic);
  io("static", layers.static_values);
  io("rejected", layers.rejected_keys);
  io("behind", layers.lagging_keys);
  io("loses_static_retention", layers.loses_static_retention);
}

void fields(auto& io, stored::Is<BrokerDefaults> auto& defaults) {
  io("partitions", defaults.partitions);
  io("replication_factor", defaults.replication_factor);
  io("open_without_acls", defaults.allow_everyone_if_no_acl);
  io("cluster", defaults.cluster);
  io("brokers", defaults.brokers);
  io("readable_keys", defaults.readable_keys);
}

void fields(auto& io, stored::Is<Disk> auto& disk) {
  io.required("bytes", disk.bytes);
  io("capacity", disk.capacity);
  io("free", disk.free);
}

void fields(auto& io, stored::Is<PartitionTraffic> auto& traffic) {
  io("in", traffic.in);
  io("out", traffic.out);
}

void fields(auto& io, stored::Is<State> auto& state) {
  io.required("cluster_id", state.cluster_id);
  io("abilities", state.capabilities);
  io("write_block", state.write_block);
  io.required("brokers", state.brokers);
  io.required("topics", state.topics);
  io("records", state.store_entries);
  io.empty_if_unset("records_denied", state.store_denied);
  io("principal", state.principal);
  io("reassignment_requested", state.reassignment_requested);
  io("health", state.health);
  io("usage", state.usage);
  io("sizes", state.sizes);
  io("cordoned", state.cordoned);
  io("disks", state.disks);
  io("capacities", state.figures.capacities);
  io("traffic", state.figures.traffic);
  io("down_racks", state.down_racks);
  io("defaults", state.defaults);
  io("release", state.release);
}

namespace {

// The defaults that all live brokers agree on, keyed by topic config. Older snapshots hold only
// these, and no layers.
ConfigMap agreed_defaults(const State& state) {
  ConfigMap agreed;
  for (const catalogue::Definition& definition : catalogue::definitions()) {
    const auto key = broker_synonym_of(definition.key);
    if (!key) continue;
    std::set<std::optional<std::string>> values;
    for (const auto& [id, broker] : state.brokers) values.insert(state.defaults.value_on(id, *key));
    if (values.size() == 1 && *values.begin()) agreed.emplace(definition.key, **values.begin());
  }
  return agreed;
}

// Rebuilds the layers for an older snapshot. An agreed value that no dynamic config sets must be
// static.
void derive_layers(const ConfigMap& agreed, State& state) {
  const auto dynamic = [&](const ResourceKey& resource) {
    return state.config_of(resource).value_or(ConfigMap());
  };
  const ConfigMap& cluster = *(state.defaults.cluster = dynamic(default_broker_key()));
  for (const auto& [id, broker] : state.brokers) {
    BrokerConfigLayers& layers = state.defaults.brokers[id] = {dynamic(broker_key(id))};
    for (const auto& [topic_config, value] : agreed) {
      const auto key = broker_synonym_of(topic_config);
      if (key && !layers.dynamic->contains(*key) && !cluster.contains(*key))
        layers.static_values.emplace(*key, value);
    }
  }
}

void check_has_replicas(const State& state) {
  for (const auto& [name, topic] : state.topics) {
    const bool may_be_empty = topic.deleting || topic.unreadable.has_value();
    if ((topic.assignment.empty() && !may_be_empty) ||
        std::ranges::any_of(topic.assignment, &Replicas::empty)) {
      throw std::invalid_argument("its topic " + name + " has no replicas");
    }
  }
}

Snapshot snapshot_from(const stored::Json& json) {
  using stored::Json;
  if (json.value("kind", "") != "snapshot")
    throw std::invalid_argument("it was not written by snapshot");
  Snapshot snapshot{json.at("state"), json.at("taken"), json.value("cluster_name", "")};
  State& state = snapshot.state;
  check_has_replicas(state);
  for (const Json& item : json.value("configs", Json::array()))
    state.configs[item.at("resource")] = item.at("config").get<ConfigMap>();
  for (const Json& item : json.value("unreadable_configs", Json::array()))
    state.configs[item.at("resource")] = fail(item.at("error").get<Error>());
  const Json defaults = json.at("state").value("defaults", Json::object());
  if (!defaults.contains("brokers")) derive_layers(defaults.value("config", ConfigMap()), state);
  state.store_topic_entries = json.value("store_topic_records", ByName<std::string>());
  if (json.contains("store_topic_error"))
    state.store_topic_entries = fail(json.at("store_topic_error").get<Error>());
  return snapshot;
}

}  // namespace

std::string encode(const Snapshot& snapshot) {
  const State& state = snapshot.state;
  stored::Json json = {{"kind", "snapshot"},
                       {"taken", snapshot.taken},
                       {"cluster_name", snapshot.cluster_name},
                       {"state", state},
                       {"configs", stored::Json::array()}};
  json["state"]["defaults"]["config"] = agreed_defaults(state);
  for (const auto& [resource, config] : state.configs) {
    if (config) {
      json["configs"].push_back({{"resource", resource}, {"config", *config}});
    } else {
      json["unreadable_configs"].push_back({{"resource", resource}, {"error", config.error()}});
    }
  }
  if (state.store_topic_entries) {
    json["store_topic_records"] = *state.store_topic_entries;
  } else {
    json["store_topic_error"] = state.store_topic_entries.error();
  }
  return stored::dump(stored::version::snapshot, std::move(json)) + "\n";
}

Result<Snapshot> decode_snapshot(std::string_view data) {
  return stored::parse(stored::version::snapshot, data, snapshot_from);
}

}  // namespace topickeeper

#include "kafka/admin/read/entities.h"

#include "base/backoff.h"
#include "base/lookup.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/store/throttles.h"

namespace topickeeper::kafka {
namespace {

using EntityKeys = std::set<ResourceKey>;

Result<ConfigMap> to_dynamic_configs(const wire::DescribeConfigs::Response& reply,
                                     wire::ConfigSource source) {
  if (reply.results.empty()) return fail("the broker did not return its configs");
  const auto& result = reply.results.front();
  if (!result.status.ok()) return fail(result.status.error("DescribeConfigs on the cluster"));
  ConfigMap config;
  for (const auto& entry : result.entries) {
    const auto setting = setting_from(entry, source);
    if (!setting) continue;
    // Leaving out a hidden throttle would make it look as if none were set.
    if (!setting->value && is_throttle_config(entry.key)) config[entry.key] = hidden_rate;
    if (setting->value && !is_secret(entry)) config[entry.key] = *setting->value;
  }
  return config;
}

Result<EntityConfigs> to_cluster_default(const wire::DescribeConfigs::Response& reply) {
  return to_dynamic_configs(reply, wire::ConfigSource::dynamic_default_broker)
      .map([](const ConfigMap& config) {
        return config.empty() ? EntityConfigs() : EntityConfigs{{default_broker_key(), config}};
      });
}

// Precondition: `kind` has a handler, or is `broker`, which here means the cluster-wide default.
EntityDescriptions describe_cluster_wide(Client& client, std::span<const BrokerId> brokers,
                                         ResourceKind kind) {
  if (const EntityHandler* handler = find_handler(kind)) return handler->describe(client, brokers);
  return transformed(client.send_to_all(brokers, broker_config_request(default_broker_key())),
                     [](const auto& reply) { return reply.and_then(to_cluster_default); });
}

using ConfigsByBroker = std::map<BrokerId, EntityConfigs>;

Result<ConfigsByBroker> read_on_each_broker(Client& client, ResourceKind kind) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  EntityDescriptions replies = describe_cluster_wide(client, *brokers, kind);
  ConfigsByBroker by_broker;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) return fail(replies[i].error());
    by_broker[(*brokers)[i]] = std::move(*replies[i]);
  }
  return by_broker;
}

// Fails if the brokers differ in the resource, which may stand for all of its kind.
Result<ConfigMap> agreed_config(const ConfigsByBroker& by_broker, const ResourceKey& key) {
  const auto& [first_broker, first] = *by_broker.begin();
  for (const auto& [broker, configs] : by_broker) {
    if (key == all_of_kind(key.kind) ? configs != first
                                     : value_in(configs, key) != value_in(first, key))
      return fail(ErrorCode::unavailable, "brokers {} and {} disagree about it", first_broker,
                  broker);
  }
  return value_in(first, key).value_or(ConfigMap());
}

// Returns false if the brokers disagree about any resource.
// Precondition: `wanted` is not empty, and is all of one kind.
bool read_cluster_wide(Client& client, const EntityKeys& wanted, State& state) {
  const ResourceKind kind = wanted.begin()->kind;
  const auto by_broker =
      retrying(client.timeouts().retry, [&] { return read_on_each_broker(client, kind); });
  bool agreed = true;
  for (const ResourceKey& key : wanted) {
    const auto& config = state.configs[key] =
        by_broker ? agreed_config(*by_broker, key) : fail(by_broker.error());
    agreed = agreed && (config || !by_broker);
  }
  if (by_broker && agreed && wanted.contains(all_of_kind(kind))) {
    for (const auto& [key, config] : by_broker->begin()->second) state.configs[key] = config;
  }
  return agreed;
}

bool is_single_broker(const ResourceKey& key) {
  return key.kind == ResourceKind::broker && key != all_of_kind(ResourceKind::broker) &&
         key != default_broker_key();
}

// Each broker must be asked for its own configs.
void read_broker_configs(Client& client, const EntityKeys& resources, State& state) {
  const bool all = resources.contains(all_of_kind(ResourceKind::broker));
  // This error stays only for a broker that is not live.
  for (const ResourceKey& key : resources) {
    if (is_single_broker(key))
      state.configs[key] = fail(ErrorCode::rejected, "{} is down", to_string(key));
  }
  BrokerRequests<wire::DescribeConfigs> requests;
  for (const auto& [id, broker] : state.brokers) {
    if (all || resources.contains(broker_key(id)))
      requests.emplace_back(id, broker_config_request(broker_key(id)));
  }
  auto replies = client.send_each(requests);
  for (size_t i = 0; i < replies.size(); ++i) {
    const auto& [id, request] = requests[i];
    // Try once more, because the connection may have been opened before the broker restarted.
    if (!replies[i]) replies[i] = client.send(id, request);
    auto config = replies[i] ? to_dynamic_configs(*replies[i], wire::ConfigSource::dynamic_broker)
                             : fail(replies[i].error());
    if (!config || !config->empty() || resources.contains(broker_key(id)))
      state.configs[broker_key(id)] = std::move(config);
  }
}

}  // namespace

std::string broker_resource_name(const ResourceKey& broker) {
  return broker == default_broker_key() ? "" : broker.name;
}

wire::DescribeConfigs broker_config_request(const ResourceKey& broker) {
  return {.resources = {{wire::ConfigResource::broker, broker_resource_name(broker)}},
          .include_synonyms = true};
}

// An entry takes its source from its first synonym, so log.roll.hours looks dynamic whenever
// log.roll.ms is. Only the synonyms show which key was really set, and to what.
std::optional<wire::DescribeConfigs::Synonym> setting_from(
    const wire::DescribeConfigs::Entry& entry, wire::ConfigSource source) {
  if (entry.synonyms.empty() && entry.source == source) return {{entry.key, entry.value, source}};
  for (const auto& synonym : entry.synonyms) {
    if (synonym.key == entry.key && synonym.source == source) return synonym;
  }
  return std::nullopt;
}

bool is_secret(const wire::DescribeConfigs::Entry& entry) {
  return entry.sensitive || is_sensitive_config(entry.key);
}

bool read_entities(Client& client, const std::set<ResourceKey>& resources, State& state) {
  std::map<ResourceKind, EntityKeys> cluster_wide;
  for (const ResourceKey& key : resources) {
    if (!is_single_broker(key)) cluster_wide[key.kind].insert(key);
  }
  read_broker_configs(client, resources, state);
  bool agreed = true;
  for (const auto& [kind, wanted] : cluster_wide)
    agreed = read_cluster_wide(client, wanted, state) && agreed;
  return agreed;
}

}  // namespace topickeeper::kafka

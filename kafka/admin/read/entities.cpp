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

// Asks every reachable broker. Fails if they disagree about any resource in `wanted`.
Result<EntityConfigs> read_if_brokers_agree(Client& client, const EntityKeys& wanted) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  EntityDescriptions replies = describe_cluster_wide(client, *brokers, wanted.begin()->kind);
  EntityConfigs agreed;
  for (size_t i = 0; i < replies.size(); ++i) {
    Result<EntityConfigs>& configs = replies[i];
    if (!configs) return configs;
    std::erase_if(*configs, [&](const auto& entry) {
      return !wanted.contains(entry.first) && !wanted.contains(all_of_kind(entry.first.kind));
    });
    if (i > 0 && *configs != agreed)
      return fail(ErrorCode::unavailable, "brokers {} and {} disagree about it", brokers->front(),
                  (*brokers)[i]);
    agreed = std::move(*configs);
  }
  return agreed;
}

// Precondition: `wanted` is not empty, and is all of one kind.
void read_cluster_wide(Client& client, const EntityKeys& wanted, State& state) {
  const auto agreed =
      retrying(client.timeouts().retry, [&] { return read_if_brokers_agree(client, wanted); });
  for (const ResourceKey& key : wanted)
    state.configs[key] = agreed ? Result<ConfigMap>() : fail(agreed.error());
  if (!agreed) return;
  for (const auto& [key, config] : *agreed) state.configs[key] = config;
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

void read_entities(Client& client, const std::set<ResourceKey>& resources, State& state) {
  std::map<ResourceKind, EntityKeys> cluster_wide;
  for (const ResourceKey& key : resources) {
    if (!is_single_broker(key)) cluster_wide[key.kind].insert(key);
  }
  read_broker_configs(client, resources, state);
  for (const auto& [kind, wanted] : cluster_wide) read_cluster_wide(client, wanted, state);
}

}  // namespace topickeeper::kafka

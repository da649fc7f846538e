#include "kafka/admin/read/entities.h"

#include "base/backoff.h"
#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entity_format.h"
#include "kafka/admin/entity_conversion.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

using EntityKeys = std::set<ResourceKey>;

const ResourceKey default_broker_key = {ResourceKind::broker, std::string(default_entity)};

Result<ConfigMap> dynamic_configs_in(const wire::DescribeConfigs::Response& reply, int8_t source) {
  if (reply.resources.empty()) return fail("the broker did not return its configs");
  const auto& described = reply.resources.front();
  if (!described.status.ok()) return fail(described.status.error("DescribeConfigs on the cluster"));
  ConfigMap config;
  for (const auto& entry : described.entries) {
    const auto setting = setting_at(entry, source);
    if (!setting) continue;
    // Left out, a throttle would pass for none.
    if (!setting->value && is_throttle_config(entry.key))
      return fail({"the broker hides the value of " + entry.key, "", ErrorCode::rejected});
    if (setting->value && !is_hidden(entry)) config[entry.key] = *setting->value;
  }
  return config;
}

Result<EntityConfigs> entities_in(const wire::DescribeConfigs::Response& reply) {
  return dynamic_configs_in(reply, wire::cluster_default).map([](const ConfigMap& config) {
    return config.empty() ? EntityConfigs() : EntityConfigs{{default_broker_key, config}};
  });
}

Result<EntityConfigs> entities_in(const wire::DescribeClientQuotas::Response& reply) {
  if (!reply.status.ok()) return fail(reply.status.error("DescribeConfigs on the cluster"));
  EntityConfigs quotas;
  for (const auto& entry : reply.entries) {
    const auto resource = quota_key(entry.entity);
    for (const auto& [key, number] : entry.values) {
      if (resource && contains(entity_format::quota_keys, key))
        quotas[*resource][key] = entity_format::quota_text(number);
    }
  }
  return quotas;
}

Result<EntityConfigs> entities_in(const wire::DescribeAcls::Response& reply) {
  if (reply.status.code == wire::code::security_disabled) {
    return fail({std::string(no_authorizer), "set authorizer.class.name on the brokers",
                 ErrorCode::rejected});
  }
  if (!reply.status.ok()) return fail(reply.status.error("Describe on the cluster"));
  EntityConfigs acls;
  for (const auto& [type, name, pattern, entries] : reply.resources) {
    for (const auto& [principal, host, operation, permission] : entries) {
      if (const auto key = acl_key({type, name, pattern, principal, host, operation, permission}))
        acls[*key] = acl_granted;
    }
  }
  return acls;
}

// Brokers need to agree only on what is `wanted`.
template <typename Request>
Result<EntityConfigs> entities_on_each_broker(Client& client, const Request& request,
                                              const EntityKeys& wanted) {
  const auto brokers = client.reachable_brokers();
  if (!brokers) return fail(brokers.error());
  const auto replies = client.ask_all(*brokers, request);
  EntityConfigs agreed;
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!replies[i]) return fail(replies[i].error());
    auto theirs = entities_in(*replies[i]);
    if (!theirs) return theirs;
    std::erase_if(*theirs, [&](const auto& entry) {
      return !wanted.contains(entry.first) && !wanted.contains(all_of_kind(entry.first.kind));
    });
    if (i > 0 && *theirs != agreed)
      return fail("brokers {} and {} disagree about it", brokers->front(), (*brokers)[i]);
    agreed = std::move(*theirs);
  }
  return agreed;
}

template <typename Request>
void view_shared(Client& client, const Request& request, const EntityKeys& wanted, State& state) {
  if (wanted.empty()) return;
  const auto agreed = retrying(client.patience().overall,
                               [&] { return entities_on_each_broker(client, request, wanted); });
  for (const ResourceKey& key : wanted)
    state.configs[key] = agreed ? Result<ConfigMap>() : fail(agreed.error());
  if (!agreed) return;
  for (const auto& [key, config] : *agreed) state.configs[key] = config;
}

// Only a broker itself can tell its own configs.
void view_brokers(Client& client, const EntityKeys& named, bool all, State& state) {
  for (const ResourceKey& key : named)
    state.configs[key] = fail({to_string(key) + " is down", "", ErrorCode::rejected});
  Addressed<wire::DescribeConfigs> requests;
  for (const auto& [id, broker] : state.brokers) {
    if (all || named.contains(broker_key(id)))
      requests.emplace_back(id, broker_config_request(std::to_string(id)));
  }
  auto replies = client.ask_each(requests);
  for (size_t i = 0; i < replies.size(); ++i) {
    const auto& [id, request] = requests[i];
    // The connection may date from before the broker restarted.
    if (!replies[i]) replies[i] = client.ask(id, request);
    auto config = replies[i] ? dynamic_configs_in(*replies[i], wire::broker_override)
                             : fail(replies[i].error());
    if (!config || !config->empty() || named.contains(broker_key(id)))
      state.configs[broker_key(id)] = std::move(config);
  }
}

}  // namespace

wire::DescribeConfigs broker_config_request(const std::string& name) {
  return {{{wire::broker_resource, name}}, true};
}

// An entry takes its source from its first synonym, so log.roll.hours looks dynamic whenever
// log.roll.ms is. The synonyms tell which key was really set, and to what.
std::optional<wire::DescribeConfigs::Synonym> setting_at(const wire::DescribeConfigs::Entry& entry,
                                                         int8_t source) {
  if (entry.synonyms.empty() && entry.source == source) return {{entry.key, entry.value, source}};
  for (const auto& synonym : entry.synonyms) {
    if (synonym.key == entry.key && synonym.source == source) return synonym;
  }
  return std::nullopt;
}

bool is_hidden(const wire::DescribeConfigs::Entry& entry) {
  return entry.sensitive || is_sensitive_config(entry.key);
}

std::vector<Result<EntityConfigs>> view_on_brokers(Client& client,
                                                   std::span<const BrokerId> brokers,
                                                   ResourceKind kind) {
  std::vector<Result<EntityConfigs>> views;
  const auto ask = [&](const auto& request) {
    for (const auto& reply : client.ask_all(brokers, request))
      views.push_back(reply ? entities_in(*reply) : fail(reply.error()));
  };
  kind == ResourceKind::quota ? ask(wire::DescribeClientQuotas()) : ask(wire::DescribeAcls());
  return views;
}

void view_entities(Client& client, const std::set<ResourceKey>& resources, State& state) {
  const ResourceKey all_brokers = all_of_kind(ResourceKind::broker);
  std::map<ResourceKind, EntityKeys> shared;
  EntityKeys brokers;
  for (const ResourceKey& key : resources) {
    const bool of_one_broker =
        key.kind == ResourceKind::broker && key != all_brokers && key != default_broker_key;
    (of_one_broker ? brokers : shared[key.kind]).insert(key);
  }
  view_brokers(client, brokers, resources.contains(all_brokers), state);
  view_shared(client, broker_config_request(""), shared[ResourceKind::broker], state);
  view_shared(client, wire::DescribeClientQuotas(), shared[ResourceKind::quota], state);
  view_shared(client, wire::DescribeAcls(), shared[ResourceKind::acl], state);
}

}  // namespace topickeeper::kafka

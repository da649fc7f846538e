#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/definitions.h"
#include "cluster/config/entity_catalogue.h"
#include "kafka/admin/api_versions.h"
#include "kafka/admin/inspect/queries.h"
#include "kafka/admin/read/entities.h"
#include "kafka/wire/messages/configs.h"

namespace topickeeper::kafka {
namespace {

// A setting in minutes or hours. Kafka uses it if the one in milliseconds is not set.
struct TimeUnitSynonym {
  std::string_view name;
  std::string_view in_milliseconds;
  int64_t scale;
};

constexpr auto time_unit_synonyms = std::to_array<TimeUnitSynonym>({
    {"log.retention.minutes", "log.retention.ms", 60'000},
    {"log.retention.hours", "log.retention.ms", 3'600'000},
    {"log.roll.hours", "log.roll.ms", 3'600'000},
});

ConfigMap in_milliseconds(ConfigMap settings) {
  for (const auto& [name, key, scale] : time_unit_synonyms) {
    const auto number = parse_integer(trim(value_in(settings, name).value_or("")));
    if (number && *number <= INT32_MAX)
      settings.emplace(key, *number < 0 ? "-1" : std::to_string(*number * scale));
  }
  return settings;
}

// Only the keys that topickeeper can check are kept, and none of those is a secret.
ConfigMap known_keys_only(ConfigMap settings) {
  std::erase_if(settings, [](const auto& setting) {
    return !catalogue::find_entity_definition(ResourceKind::broker, setting.first);
  });
  return settings;
}

// A broker that rejects a dynamic value still stores and lists it, but keeps using the old value.
// The old value is null if the key is log.retention.ms and server.properties sets it in hours.
bool is_rejected(const wire::DescribeConfigs::Entry& entry, std::string_view broker_key) {
  if (entry.synonyms.empty()) return false;
  const auto& [key, value, source] = entry.synonyms.front();
  return key == broker_key && value &&
         !(entry.value && same_config_value(entry.key, *value, *entry.value));
}

// See `BrokerConfigLayers::loses_static_retention`. Kafka fixed this in 3.9, and also in 3.7.2 and
// 3.8.1, but ApiVersions does not distinguish those from 3.7.0 and 3.8.0.
bool loses_static_retention(const ConfigMap& static_values, KafkaVersion release) {
  constexpr std::string_view key = "log.retention.ms";
  const auto retention = parse_integer(value_in(in_milliseconds(static_values), key).value_or(""));
  return release < KafkaVersion{3, 9} && !static_values.contains(key) && retention &&
         (*retention < 0 || retention > parse_integer(*builtin_default("retention.ms")));
}

// Adds one broker's config layers. `result` may describe the broker or a topic, because the
// synonyms of either list every layer.
void add_layers(BrokerId broker, KafkaVersion release,
                const wire::DescribeConfigs::ResourceResult& result, BrokerDefaults& defaults) {
  const bool of_broker = result.type == wire::ConfigResource::broker;
  BrokerConfigLayers& layers = defaults.brokers[broker];
  std::map<wire::ConfigSource, ConfigMap> by_source;
  for (const auto& entry : result.entries) {
    const std::string key(of_broker ? entry.key : broker_synonym_of(entry.key).value_or(""));
    if (of_broker && !entry.sensitive) defaults.readable_keys.insert(key);
    if (catalogue::find_entity_definition(ResourceKind::broker, key) && is_rejected(entry, key))
      layers.rejected_keys.insert(key);
    for (const auto& synonym : entry.synonyms) {
      if (synonym.value) by_source[synonym.source].emplace(synonym.key, *synonym.value);
    }
    // Some services that speak Kafka's protocol list no synonyms.
    if (entry.synonyms.empty() && entry.value) by_source[entry.source].emplace(key, *entry.value);
  }
  ConfigMap& static_values = by_source[wire::ConfigSource::static_broker];
  static_values.merge(by_source[wire::ConfigSource::default_config]);
  layers.loses_static_retention = loses_static_retention(static_values, release);
  layers.static_values = known_keys_only(in_milliseconds(std::move(static_values)));
  layers.dynamic = known_keys_only(by_source[wire::ConfigSource::dynamic_broker]);

  // A broker uses the old cluster default until it receives the new one. Where brokers differ,
  // neither value can be relied on.
  const ConfigMap cluster = known_keys_only(by_source[wire::ConfigSource::dynamic_default_broker]);
  if (!defaults.cluster) defaults.cluster = cluster;
  for (const ConfigChange& change : diff_configs(*defaults.cluster, cluster))
    layers.lagging_keys.insert(change.key);
}

using ConfigReplies = std::vector<Reply<wire::DescribeConfigs>>;

bool has_configs(const Reply<wire::DescribeConfigs>& reply) {
  return reply && !reply->results.empty() && reply->results.front().status.ok();
}

// True if any broker allows it, false if all are known not to, and otherwise nullopt. Kafka lists
// the setting only if it is set, and often hides the value, as it does for any plugin's key.
std::optional<bool> allow_everyone_if_no_acl(const ConfigReplies& replies) {
  bool known = !replies.empty() && std::ranges::all_of(replies, has_configs);
  for (const auto& reply : replies) {
    if (!has_configs(reply)) continue;
    for (const auto& entry : reply->results.front().entries) {
      if (entry.key != "allow.everyone.if.no.acl.found") continue;
      const std::string value = lower_case(trim(entry.value.value_or("")));
      if (value == "true") return true;
      known = known && value == "false";
    }
  }
  return known ? std::optional(false) : std::nullopt;
}

// Returns nullopt unless every broker that answered has the same positive value.
std::optional<int> agreed_count(const ConfigReplies& replies, std::string_view key) {
  std::set<int64_t> counts;
  for (const auto& reply : replies) {
    if (!has_configs(reply)) continue;
    const auto& entries = reply->results.front().entries;
    const auto entry = std::ranges::find(entries, key, &wire::DescribeConfigs::Entry::key);
    const std::string value = entry == entries.end() ? "" : entry->value.value_or("");
    counts.insert(parse_integer(trim(value)).value_or(0));
  }
  if (counts.size() != 1 || *counts.begin() < 1 || *counts.begin() > INT32_MAX) return std::nullopt;
  return static_cast<int>(*counts.begin());
}

}  // namespace

BrokerDefaults find_defaults(Client& client, const std::set<BrokerId>& down, const State& state) {
  BrokerRequests<wire::DescribeConfigs> requests;
  for (const BrokerId id : client.broker_ids())
    requests.emplace_back(id, broker_config_request(broker_key(id)));
  ConfigReplies replies = client.send_each(requests);
  BrokerDefaults defaults{.partitions = agreed_count(replies, "num.partitions"),
                          .replication_factor = agreed_count(replies, "default.replication.factor"),
                          .allow_everyone_if_no_acl = allow_everyone_if_no_acl(replies)};

  const auto readable = std::ranges::find_if(
      state.topics, [](const auto& topic) { return !topic.second.unreadable; });
  if (std::ranges::none_of(replies, has_configs) && readable != state.topics.end()) {
    for (auto& [id, request] : requests)
      request = {.resources = {{wire::ConfigResource::topic, readable->first}},
                 .include_synonyms = true};
    replies = client.send_each(requests);
  }
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!has_configs(replies[i])) continue;
    const BrokerId id = requests[i].first;
    const KafkaVersion release =
        client.api_versions_of(id).map(infer_release).value_or(KafkaVersion());
    add_layers(id, release, replies[i]->results.front(), defaults);
  }
  // Brokers that are down or did not answer get an entry with no values.
  for (const auto& [id, broker] : state.brokers) defaults.brokers[id];
  for (const BrokerId id : down) defaults.brokers[id];
  return defaults;
}

}  // namespace topickeeper::kafka

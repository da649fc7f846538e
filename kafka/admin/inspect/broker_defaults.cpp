#include <algorithm>
#include <set>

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

constexpr int8_t static_broker_config = 4;
constexpr int8_t built_in_default = 5;

// A setting in coarser units, which counts where the one in milliseconds has no value.
struct CoarserSetting {
  std::string_view name;
  std::string_view in_milliseconds;
  int64_t scale;
};

constexpr auto coarser_settings = std::to_array<CoarserSetting>({
    {"log.retention.minutes", "log.retention.ms", 60'000},
    {"log.retention.hours", "log.retention.ms", 3'600'000},
    {"log.roll.hours", "log.roll.ms", 3'600'000},
});

ConfigMap in_milliseconds(ConfigMap settings) {
  for (const auto& [name, key, scale] : coarser_settings) {
    const auto number = parse_integer(trim(value_in(settings, name).value_or("")));
    if (number && *number <= INT32_MAX)
      settings.emplace(key, *number < 0 ? "-1" : std::to_string(*number * scale));
  }
  return settings;
}

// Only the keys that topickeeper can check are kept, and none of those is a secret.
ConfigMap checkable(ConfigMap settings) {
  std::erase_if(settings, [](const auto& setting) {
    return !catalogue::find_entity_definition(ResourceKind::broker, setting.first);
  });
  return settings;
}

// A broker stores a dynamic value that it has rejected, and lists it, but runs with the old one.
// That is null for a log.retention.ms that server.properties gives in hours.
bool is_rejected(const wire::DescribeConfigs::Entry& entry, std::string_view broker_key) {
  if (entry.synonyms.empty()) return false;
  const auto& [key, value, source] = entry.synonyms.front();
  return key == broker_key && value &&
         !(entry.value && same_config_value(entry.key, *value, *entry.value));
}

// The fix is also in 3.7.2 and 3.8.1, which cannot be told from their predecessors.
bool loses_static_retention(const ConfigMap& fixed, KafkaVersion release) {
  constexpr std::string_view key = "log.retention.ms";
  const auto retention = parse_integer(value_in(in_milliseconds(fixed), key).value_or(""));
  return release < KafkaVersion{3, 9} && !fixed.contains(key) && retention &&
         (*retention < 0 || retention > parse_integer(*builtin_default("retention.ms")));
}

// Adds one broker's account of itself, or of a topic: the synonyms of either list every layer.
void add_layers(BrokerId broker, KafkaVersion release,
                const wire::DescribeConfigs::Described& described, BrokerDefaults& defaults) {
  const bool of_broker = described.type == wire::broker_resource;
  BrokerConfigLayers& layers = defaults.brokers[broker];
  std::map<int8_t, ConfigMap> by_source;
  for (const auto& entry : described.entries) {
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
  ConfigMap& fixed = by_source[static_broker_config];
  fixed.merge(by_source[built_in_default]);
  layers.loses_static_retention = loses_static_retention(fixed, release);
  layers.static_values = checkable(in_milliseconds(std::move(fixed)));
  layers.dynamic = checkable(by_source[wire::broker_override]);

  // A broker that has yet to hear of a new default uses the old one, so neither can be relied on.
  const ConfigMap cluster = checkable(by_source[wire::cluster_default]);
  if (!defaults.cluster) defaults.cluster = cluster;
  for (const ConfigChange& change : diff_configs(*defaults.cluster, cluster))
    layers.lagging_keys.insert(change.key);
}

using ConfigReplies = std::vector<Reply<wire::DescribeConfigs>>;

bool has_configs(const Reply<wire::DescribeConfigs>& reply) {
  return reply && !reply->resources.empty() && reply->resources.front().status.ok();
}

// One broker that is open is enough. Kafka lists the setting only if it is set, and often hides
// its value, as it does for any key that belongs to a plugin.
std::optional<bool> allow_everyone_if_no_acl(const ConfigReplies& replies) {
  bool known = !replies.empty() && std::ranges::all_of(replies, has_configs);
  for (const auto& reply : replies) {
    if (!has_configs(reply)) continue;
    for (const auto& entry : reply->resources.front().entries) {
      if (entry.key != "allow.everyone.if.no.acl.found") continue;
      const std::string value = lower_case(trim(entry.value.value_or("")));
      if (value == "true") return true;
      known = known && value == "false";
    }
  }
  return known ? std::optional(false) : std::nullopt;
}

// Nothing unless every broker that answers has the same.
std::optional<int> agreed_count(const ConfigReplies& replies, std::string_view key) {
  std::set<int64_t> counts;
  for (const auto& reply : replies) {
    if (!has_configs(reply)) continue;
    const auto& entries = reply->resources.front().entries;
    const auto entry = std::ranges::find(entries, key, &wire::DescribeConfigs::Entry::key);
    const std::string value = entry == entries.end() ? "" : entry->value.value_or("");
    counts.insert(parse_integer(trim(value)).value_or(0));
  }
  if (counts.size() != 1 || *counts.begin() < 1 || *counts.begin() > INT32_MAX) return std::nullopt;
  return static_cast<int>(*counts.begin());
}

}  // namespace

BrokerDefaults find_defaults(Client& client, const State& state) {
  Addressed<wire::DescribeConfigs> requests;
  for (const auto& [id, broker] : client.brokers()) {
    requests.emplace_back(id, broker_config_request(std::to_string(id)));
  }
  ConfigReplies replies = client.ask_each(requests);
  BrokerDefaults defaults{.partitions = agreed_count(replies, "num.partitions"),
                          .replication_factor = agreed_count(replies, "default.replication.factor"),
                          .allow_everyone_if_no_acl = allow_everyone_if_no_acl(replies)};

  const auto readable = std::ranges::find_if(
      state.topics, [](const auto& topic) { return topic.second.unreadable.empty(); });
  if (std::ranges::none_of(replies, has_configs) && readable != state.topics.end()) {
    for (auto& [id, request] : requests)
      request = {{{wire::topic_resource, readable->first}}, true};
    replies = client.ask_each(requests);
  }
  for (size_t i = 0; i < replies.size(); ++i) {
    if (!has_configs(replies[i])) continue;
    const BrokerId id = requests[i].first;
    const KafkaVersion release = client.apis_of(id).map(infer_release).value_or(KafkaVersion());
    add_layers(id, release, replies[i]->resources.front(), defaults);
  }
  // A broker that was not asked, or did not answer, is known to exist and no more.
  for (const auto& [id, broker] : state.brokers) defaults.brokers[id];
  for (const auto& [name, topic] : state.topics) {
    for (const BrokerId id : state.down_brokers(topic.assignment)) defaults.brokers[id];
  }
  return defaults;
}

}  // namespace topickeeper::kafka

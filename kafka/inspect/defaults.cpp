#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "kafka/inspect/facts.h"
#include "kafka/wire/config_messages.h"

namespace topickeeper::kafka {
namespace {

struct BrokerSetting {
  std::string_view name;
  std::string_view topic_key;
  int64_t scale = 1;  // to the topic key's units
};

// Of the settings for one topic key, the first that has a value counts.
constexpr auto broker_settings = std::to_array<BrokerSetting>({
    {"compression.type", "compression.type"},
    {"default.replication.factor", "default.replication.factor"},
    {"log.cleaner.delete.retention.ms", "delete.retention.ms"},
    {"log.cleaner.max.compaction.lag.ms", "max.compaction.lag.ms"},
    {"log.cleaner.min.cleanable.ratio", "min.cleanable.dirty.ratio"},
    {"log.cleaner.min.compaction.lag.ms", "min.compaction.lag.ms"},
    {"log.cleanup.policy", "cleanup.policy"},
    {"log.local.retention.bytes", "local.retention.bytes"},
    {"log.local.retention.ms", "local.retention.ms"},
    {"log.message.timestamp.type", "message.timestamp.type"},
    {"log.retention.bytes", "retention.bytes"},
    {"log.retention.ms", "retention.ms"},
    {"log.retention.minutes", "retention.ms", 60'000},
    {"log.retention.hours", "retention.ms", 3'600'000},
    {"log.roll.ms", "segment.ms"},
    {"log.roll.hours", "segment.ms", 3'600'000},
    {"log.segment.bytes", "segment.bytes"},
    {"message.max.bytes", "max.message.bytes"},
    {"min.insync.replicas", "min.insync.replicas"},
    {"num.partitions", "num.partitions"},
    {"unclean.leader.election.enable", "unclean.leader.election.enable"},
});

ConfigMap as_topic_keys(const ConfigMap& settings) {
  ConfigMap config;
  for (const auto& [name, topic_key, scale] : broker_settings) {
    const std::string* value = find_in(settings, name);
    if (!value) continue;
    const auto number = parse_integer(trim(*value));
    if (number && *number < 0 && topic_key == "retention.ms") {
      config.emplace(topic_key, "-1");
    } else if (scale == 1) {
      config.emplace(topic_key, *value);
    } else if (number && *number >= 0 && *number <= INT32_MAX) {
      config.emplace(topic_key, std::to_string(*number * scale));
    }
  }
  return config;
}

ConfigMap defaults_in(const wire::DescribeConfigs::Described& described) {
  ConfigMap settings;
  ConfigMap inherited;
  for (const auto& entry : described.entries) {
    if (!entry.value) continue;
    if (described.type == wire::broker_resource) {
      settings[entry.key] = *entry.value;
    } else if (entry.source != wire::topic_override) {
      inherited[entry.key] = *entry.value;
    }
    for (const auto& [key, value, source] : entry.synonyms) {
      if (value && source != wire::topic_override) settings.emplace(key, *value);
    }
  }
  inherited.merge(as_topic_keys(settings));
  return inherited;
}

using ConfigReplies = std::vector<Reply<wire::DescribeConfigs>>;

bool has_configs(const Reply<wire::DescribeConfigs>& reply) {
  return reply && !reply->resources.empty() && reply->resources.front().status.ok();
}

// One broker that is open is enough. Kafka lists the setting only if it is set, and often hides
// its value, as it does for any key that belongs to a plugin.
std::optional<bool> open_without_acls(const ConfigReplies& replies) {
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

// Nothing if no broker answers.
std::optional<ConfigMap> agreed_defaults(const ConfigReplies& replies) {
  std::optional<ConfigMap> agreed;
  for (const auto& reply : replies) {
    if (!has_configs(reply)) continue;
    const ConfigMap theirs = defaults_in(reply->resources.front());
    if (!agreed) agreed = theirs;
    std::erase_if(*agreed,
                  [&](const auto& entry) { return value_in(theirs, entry.first) != entry.second; });
  }
  return agreed;
}

std::optional<int> extract_count(ConfigMap& config, const std::string& key) {
  const auto entry = config.extract(key);
  const int64_t count = entry ? parse_integer(trim(entry.mapped())).value_or(0) : 0;
  if (count < 1 || count > INT32_MAX) return std::nullopt;
  return static_cast<int>(count);
}

}  // namespace

BrokerDefaults find_defaults(Client& client, const State& state) {
  Addressed<wire::DescribeConfigs> requests;
  for (const auto& [id, broker] : client.brokers()) {
    requests.emplace_back(id, wire::DescribeConfigs{{{wire::broker_resource, std::to_string(id)}}});
  }
  const ConfigReplies of_brokers = client.ask_each(requests);
  auto config = agreed_defaults(of_brokers);

  const auto readable = std::ranges::find_if(
      state.topics, [](const auto& topic) { return topic.second.unreadable.empty(); });
  if (!config && readable != state.topics.end()) {
    for (auto& [id, request] : requests)
      request = {{{wire::topic_resource, readable->first}}, true};
    config = agreed_defaults(client.ask_each(requests));
  }
  BrokerDefaults defaults{.config = config.value_or(ConfigMap())};
  defaults.partitions = extract_count(defaults.config, "num.partitions");
  defaults.replication_factor = extract_count(defaults.config, "default.replication.factor");
  defaults.open_without_acls = open_without_acls(of_brokers);
  return defaults;
}

}  // namespace topickeeper::kafka

#include "cluster/config/effective.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/resources/entities.h"

namespace topickeeper {
namespace {

bool any_dynamic_key(const BrokerDefaults& defaults, BrokerId broker, const auto& matches) {
  const auto has_one = [&](const std::optional<ConfigMap>& layer) {
    return layer && std::ranges::any_of(*layer, matches, &ConfigMap::value_type::first);
  };
  return has_one(defaults.brokers.at(broker).dynamic) || has_one(defaults.cluster);
}

}  // namespace

std::vector<BrokerId> BrokerDefaults::brokers_affected_by(const ResourceKey& resource) const {
  if (const auto id = broker_id_of(resource)) return {*id};
  return keys_of(brokers);
}

std::optional<std::string> BrokerDefaults::value_on(BrokerId broker,
                                                    std::string_view broker_key) const {
  const BrokerConfigLayers* layers = find_in(brokers, broker);
  if (!layers || layers->rejected_keys.contains(broker_key) ||
      layers->lagging_keys.contains(broker_key))
    return std::nullopt;
  for (const std::optional<ConfigMap>* layer : {&layers->dynamic, &cluster}) {
    if (!*layer) return std::nullopt;
    if (const std::string* value = find_in(**layer, broker_key)) return *value;
  }
  return value_in(layers->static_values, broker_key);
}

bool BrokerDefaults::static_retention_is_at_risk(BrokerId broker) const {
  const BrokerConfigLayers* layers = find_in(brokers, broker);
  const auto is_retention = [](std::string_view key) { return key == "log.retention.ms"; };
  return layers && layers->loses_static_retention && !any_dynamic_key(*this, broker, is_retention);
}

void BrokerDefaults::change(const ResourceKey& resource, const std::vector<ConfigChange>& changes) {
  const auto id = broker_id_of(resource);
  std::optional<ConfigMap>& layer = id ? brokers[*id].dynamic : cluster;
  // An unknown layer stays unknown, because it may contain other keys.
  if (layer) layer = with_changes(std::move(*layer), changes);
}

std::optional<std::string> EffectiveConfig::on(BrokerId broker, std::string_view key) const {
  if (const std::string* value = find_in(overrides, key)) return *value;
  if (const auto broker_key = broker_synonym_of(key)) return defaults.value_on(broker, *broker_key);
  return std::optional<std::string>(builtin_default(key));
}

std::optional<std::string> EffectiveConfig::worst_case_on(BrokerId broker,
                                                          std::string_view key) const {
  const auto is_log_config = [](std::string_view one) { return topic_synonym_of(one).has_value(); };
  if (key == "retention.ms" && !overrides.contains(key) &&
      defaults.static_retention_is_at_risk(broker) &&
      any_dynamic_key(defaults, broker, is_log_config))
    return std::optional<std::string>(builtin_default(key));
  return on(broker, key);
}

int64_t EffectiveConfig::min_in_sync(std::span<const BrokerId> brokers) const {
  int64_t highest = 1;
  for (const BrokerId id : brokers) {
    const std::string value = on(id, "min.insync.replicas").value_or("");
    highest = std::max(highest, parse_integer(trim(value)).value_or(1));
  }
  return highest;
}

}  // namespace topickeeper

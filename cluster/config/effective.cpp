#include "cluster/config/effective.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/config/catalogue.h"
#include "cluster/config/entity_catalogue.h"
#include "cluster/entities.h"

namespace topickeeper {

std::optional<std::string> BrokerDefaults::value_on(BrokerId broker,
                                                    std::string_view broker_key) const {
  const BrokerLayers* layers = find_in(brokers, broker);
  if (!layers || layers->rejected.contains(broker_key)) return std::nullopt;
  for (const std::optional<ConfigMap>* layer : {&layers->dynamic, &cluster}) {
    if (!*layer) return std::nullopt;
    if (const std::string* value = find_in(**layer, broker_key)) return *value;
  }
  return value_in(layers->static_values, broker_key);
}

void BrokerDefaults::change(const ResourceKey& resource, const std::vector<ConfigChange>& changes) {
  const auto id = broker_id_of(resource);
  std::optional<ConfigMap>& layer = id ? brokers[*id].dynamic : cluster;
  // A layer that is unknown stays so, since any other key may be in it.
  if (layer) layer = with_changes(std::move(*layer), changes);
}

std::optional<std::string> EffectiveConfig::on(BrokerId broker, std::string_view key) const {
  if (const std::string* value = find_in(overrides, key)) return *value;
  if (const auto broker_key = broker_key_defaulting(key))
    return defaults.value_on(broker, *broker_key);
  return std::optional<std::string>(builtin_default(key));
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

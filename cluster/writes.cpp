#include "cluster/writes.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/config/catalogue.h"

namespace topickeeper {

std::vector<ConfigChange> diff_configs(const ConfigMap& from, const ConfigMap& to) {
  std::vector<ConfigChange> changes;
  for (const auto& [key, value] : to) {
    const std::string* old = find_in(from, key);
    if (old && (*old == value || same_config_value(key, *old, value))) continue;
    changes.push_back({key, value_in(from, key), value});
  }
  for (const auto& [key, value] : from) {
    if (!to.contains(key)) changes.push_back({key, value, std::nullopt});
  }
  std::ranges::sort(changes, {}, &ConfigChange::key);
  return changes;
}

ConfigMap with_changes(ConfigMap config, const std::vector<ConfigChange>& changes) {
  for (const ConfigChange& change : changes) {
    if (change.to) {
      config[change.key] = *change.to;
    } else {
      config.erase(change.key);
    }
  }
  return config;
}

}  // namespace topickeeper

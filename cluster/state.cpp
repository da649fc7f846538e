#include "cluster/state.h"

#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "base/units.h"

namespace topickeeper {

std::vector<BrokerId> State::down_brokers(const Assignment& assignment) const {
  std::set<BrokerId> down;
  for (const Replicas& replicas : assignment) {
    for (const BrokerId id : replicas) {
      if (!brokers.contains(id)) down.insert(id);
    }
  }
  return {down.begin(), down.end()};
}

Result<ConfigMap> State::config_of(const ResourceKey& resource) const {
  if (resource.kind != ResourceKind::topic) {
    return value_in(configs, resource).value_or(fail("it was not read"));
  }
  const TopicState* topic = find_in(topics, resource.name);
  if (!topic) return fail("it does not exist");
  if (!topic->unreadable.empty()) return fail("{}", topic->unreadable);
  return topic->config;
}

const PartitionHealth& State::health_of(std::string_view topic, int partition) const {
  static const PartitionHealth unknown;
  const TopicHealth* known = find_in(health, topic);
  return known && partition >= 0 && partition < count_of(*known) ? (*known)[partition] : unknown;
}

int64_t State::min_in_sync(const ConfigMap& overrides) const {
  const std::string* value = find_in(overrides, "min.insync.replicas");
  return value ? parse_whole_number(trim(*value)).value_or(1) : 1;
}

std::string describe_down(const std::vector<BrokerId>& brokers) {
  if (brokers.size() == 1) return fmt::format("broker {} is down", brokers.front());
  return fmt::format("brokers {} are down", join(brokers, ", "));
}

}  // namespace topickeeper

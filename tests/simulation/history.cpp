#include "tests/simulation/history.h"

namespace topickeeper::testing {

void History::add(const ResourceKey& resource, ResourceVersion version) {
  std::vector<ResourceVersion>& versions = versions_[resource];
  if (versions.empty()) versions.emplace_back();
  versions.push_back(std::move(version));
  changes_.push_back(resource);
}

void History::update(const FakeCluster& cluster, Instant now) {
  for (const auto& [resource, versions] : versions_) {
    if (resource.kind == ResourceKind::topic && versions.back().state &&
        !cluster.state.topics.contains(resource.name)) {
      add(resource, {now});
    }
  }
  for (const auto& [name, topic] : cluster.state.topics) {
    const ResourceKey resource = topic_key(name);
    const ResourceVersion& last = at(resource, now);
    const int online = cluster.partitions_online(name);
    if (last.state != topic || last.partitions_online != online)
      add(resource, {now, topic, online});
  }
  const auto update_config = [&](const ResourceKey& resource, const ConfigMap& config) {
    const ResourceVersion& last = at(resource, now);
    if (!last.state || last.state->config != config)
      add(resource, {now, TopicState{.config = config}});
  };
  for (const auto& [name, config] : cluster.broker_configs)
    update_config({ResourceKind::broker, name}, config);
  for (const auto& [resource, config] : cluster.entity_configs) update_config(resource, config);
}

std::span<const ResourceVersion> History::from(const ResourceKey& resource, Instant time) const {
  static const std::vector<ResourceVersion> never_existed(1);
  const std::vector<ResourceVersion>* versions = find_in(versions_, resource);
  if (!versions) return never_existed;
  auto first = versions->end() - 1;
  while (first != versions->begin() && first->since >= time) --first;
  return {first, versions->end()};
}

const ResourceVersion& History::at(const ResourceKey& resource, Instant time) const {
  return from(resource, time + Duration(1)).front();
}

}  // namespace topickeeper::testing

#include "tests/simulation/history.h"

namespace topickeeper::testing {

void History::add(const ResourceKey& resource, Version version) {
  std::vector<Version>& versions = versions_[resource];
  if (versions.empty()) versions.emplace_back();
  versions.push_back(std::move(version));
  changes_.push_back(resource);
}

void History::record(const FakeCluster& cluster, Instant now) {
  for (const auto& [resource, versions] : versions_) {
    if (resource.kind == ResourceKind::topic && versions.back().state &&
        !cluster.state.topics.contains(resource.name)) {
      add(resource, {now});
    }
  }
  for (const auto& [name, topic] : cluster.state.topics) {
    const ResourceKey resource = topic_key(name);
    const Version& last = at(resource, now);
    const int online = cluster.partitions_online(name);
    if (last.state != topic || last.partitions_online != online)
      add(resource, {now, topic, online});
  }
  const auto record_config = [&](const ResourceKey& resource, const ConfigMap& config) {
    const Version& last = at(resource, now);
    if (!last.state || last.state->config != config)
      add(resource, {now, TopicState{.config = config}});
  };
  for (const auto& [name, config] : cluster.broker_configs)
    record_config({ResourceKind::broker, name}, config);
  for (const auto& [resource, config] : cluster.entity_configs) record_config(resource, config);
}

std::span<const Version> History::from(const ResourceKey& resource, Instant time) const {
  static const std::vector<Version> never_existed(1);
  const std::vector<Version>* versions = find_in(versions_, resource);
  if (!versions) return never_existed;
  auto first = versions->end() - 1;
  while (first != versions->begin() && first->since >= time) --first;
  return {first, versions->end()};
}

const Version& History::at(const ResourceKey& resource, Instant time) const {
  return from(resource, time + Duration(1)).front();
}

}  // namespace topickeeper::testing

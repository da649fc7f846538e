#include "cluster/ports.h"

#include "base/lookup.h"
#include "cluster/expectation.h"

namespace topickeeper {
namespace {

bool has_replica_out_of_sync(std::span<const std::string> names, const State& state) {
  for (const std::string& name : names) {
    const TopicState* topic = find_in(state.topics, name);
    for (int partition = 0; topic && partition < count_of(topic->assignment); ++partition) {
      if (state.health_of(name, partition).in_sync.size() < topic->assignment[partition].size())
        return true;
    }
  }
  return false;
}

}  // namespace

Result<WriteResults> Reader::read_results(std::span<const SentWrite> writes) {
  std::vector<ResourceKey> resources;
  std::vector<std::string> with_health;
  for (const SentWrite& sent : writes) {
    add_resources_to_check(*sent.write, resources);
    if (sent.with_health) with_health.push_back(resource_of(*sent.write).name);
  }
  auto state = read_resources(resources);
  if (!state) return fail(state.error());
  if (!with_health.empty()) {
    if (auto read = read_health(with_health, *state); !read) return fail(read.error());
  }
  return WriteResults{std::move(*state)};
}

Result<void> read_cluster_again(Reader& reader, State& state) {
  return reader.read_cluster().map([&](State fresh) {
    fresh.figures = std::move(state.figures);
    state = std::move(fresh);
  });
}

Result<void> read_required_facts(Reader& reader, Inspector& inspector,
                                 const RequiredFacts& required, State& state) {
  std::vector<ResourceKey> resources = required.resources;
  if (!required.drained.empty()) {
    for (const std::string& name : inspector.list_hosted_topics(required.drained, state)) {
      if (!state.topics.contains(name)) resources.push_back(topic_key(name));
    }
  }
  if (!resources.empty()) {
    auto some = reader.read_resources(resources);
    if (!some) return fail(some.error());
    state.configs.merge(some->configs);
    state.topics.merge(some->topics);
  }
  if (!required.usage.empty()) inspector.read_usage(required.usage, state);
  if (!required.sizes.empty() || required.cordoned) inspector.read_sizes(required.sizes, state);
  if (required.down_racks) inspector.read_down_racks(state);
  if (required.disks) inspector.read_disks(state);
  if (!required.reported_health.empty()) {
    if (auto read = reader.read_recent_health(required.reported_health, state); !read) return read;
  }
  if (required.defaults || has_replica_out_of_sync(required.reported_health, state))
    inspector.read_defaults(
        required.down_brokers ? *required.down_brokers : state.down_replica_holders(), state);
  if (required.store_topic_entries) inspector.read_store_topic(state);
  if (required.health.empty()) return {};
  return reader.read_health(required.health, state);
}

}  // namespace topickeeper

#include "cluster/ports.h"

namespace topickeeper {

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
  if (required.defaults) inspector.read_defaults(state);
  if (required.store_topic_entries) inspector.read_store_topic(state);
  if (required.health.empty()) return {};
  return reader.read_health(required.health, state);
}

}  // namespace topickeeper

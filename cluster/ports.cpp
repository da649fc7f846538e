#include "cluster/ports.h"

namespace topickeeper {

Result<void> read_required_facts(Reader& reader, Inspector& inspector, const RequiredFacts& needs,
                                 State& state) {
  std::vector<ResourceKey> resources = needs.resources;
  if (!needs.drained.empty()) {
    for (const std::string& name : inspector.list_hosted_topics(needs.drained, state)) {
      if (!state.topics.contains(name)) resources.push_back(topic_key(name));
    }
  }
  if (!resources.empty()) {
    auto some = reader.read_resources(resources);
    if (!some) return fail(some.error());
    state.configs.merge(some->configs);
    state.topics.merge(some->topics);
  }
  if (!needs.usage.empty()) inspector.read_usage(needs.usage, state);
  if (!needs.sizes.empty()) inspector.read_sizes(needs.sizes, state);
  if (needs.defaults) inspector.read_defaults(state);
  if (needs.store_topic_entries) inspector.read_store_topic(state);
  if (needs.health.empty()) return {};
  return reader.read_health(needs.health, state);
}

}  // namespace topickeeper

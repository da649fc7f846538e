#include "cluster/ports.h"

namespace topickeeper {

Result<void> read_needs(Reader& reader, const Needs& needs, State& state) {
  if (!needs.configs.empty()) {
    auto some = reader.read_some(needs.configs);
    if (!some) return fail(some.error());
    state.configs.merge(some->configs);
  }
  if (needs.health.empty()) return {};
  return reader.read_health(needs.health, state);
}

}  // namespace topickeeper

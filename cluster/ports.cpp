#include "cluster/ports.h"

namespace topickeeper {

Result<void> read_needs(Reader& reader, const Needs& needs, State& state) {
  if (needs.health.empty()) return {};
  return reader.read_health(needs.health, state);
}

}  // namespace topickeeper

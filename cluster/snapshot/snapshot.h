#pragma once

#include <string>
#include <string_view>

#include "cluster/ports.h"

namespace topickeeper {

// Everything that a plan could need to know about a cluster. It holds no secrets.
struct Snapshot {
  State state{};
  int64_t taken = 0;           // milliseconds since 1970
  std::string cluster_name{};  // as in the settings; empty if none was given
};

// Adds every kind of `RequiredFacts` to `state`, which comes from `Reader::read_cluster`.
Result<Snapshot> take_snapshot(const Backend& backend, State state, int64_t now);

std::string encode(const Snapshot& snapshot);
Result<Snapshot> decode_snapshot(std::string_view data);

// Returns a back end that answers reads from `state`. It has no writer.
Backend snapshot_backend(State state);

}  // namespace topickeeper

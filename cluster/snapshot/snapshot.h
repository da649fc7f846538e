#pragma once

#include <string>
#include <string_view>

#include "cluster/ports.h"

namespace topickeeper {

// All that any plan could need to know of a cluster. It holds no secrets.
struct Snapshot {
  State state{};
  int64_t taken = 0;           // milliseconds since 1970
  std::string cluster_name{};  // as in the settings; empty if none was given
};

// Adds every costlier fact to a base state.
Result<Snapshot> take_snapshot(const Backend& backend, State state, int64_t now);

std::string encode(const Snapshot& snapshot);
Result<Snapshot> decode_snapshot(std::string_view data);

// Answers as the cluster did. It has no writer.
Backend snapshot_backend(State state);

}  // namespace topickeeper

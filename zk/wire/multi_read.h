#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "zk/types.h"

namespace topickeeper::zk::wire {

// Syncs, then reads the nodes with multiRead, which is many times faster than one request per node.
// Returns nothing if the server is older than 3.6 or if anything fails. The caller then falls back
// to single reads.
std::optional<std::vector<Node>> multi_read(const ConnectOptions& options, const HostPort& server,
                                            std::span<const std::string> paths);

}  // namespace topickeeper::zk::wire

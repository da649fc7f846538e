#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "zk/client/client.h"

namespace topickeeper::zk::wire {

// Reads many nodes with multiRead, many times faster than one request each, and after a sync.
// Nothing on a server older than 3.6, or on any other doubt: the caller then reads them its own
// way.
std::optional<std::vector<Node>> multi_read(const ConnectOptions& options, const Server& server,
                                            std::span<const std::string> paths);

}  // namespace topickeeper::zk::wire

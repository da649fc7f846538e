#pragma once

#include <functional>
#include <optional>

#include "base/net/tcp_socket.h"
#include "zk/types.h"

namespace topickeeper::zk::wire {

Error explain(const SocketError& error);

// Finds out why there is no session, by trying to open one with each server. Returns nothing if one
// accepts us, or once `is_needed` is false. The error is permanent if most servers refuse us.
std::optional<Error> diagnose(const ConnectOptions& options,
                              const std::function<bool()>& is_needed);

}  // namespace topickeeper::zk::wire

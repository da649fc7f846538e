#pragma once

#include <memory>
#include <optional>
#include <string>

#include <sys/socket.h>
#include <zookeeper/zookeeper.h>

#include "zk/types.h"

namespace topickeeper::zk {

struct CloseSession {
  std::shared_ptr<const Credentials> credentials{};  // that the session was started with
  std::shared_ptr<void> callbacks{};                 // which must outlive the handle

  void operator()(zhandle_t* handle) const { zookeeper_close(handle); }
};

using SessionHandle = std::unique_ptr<zhandle_t, CloseSession>;

// Creates the C client's handle for `servers`, which are some of those in `options`. Each of its
// connections uses TLS and SASL as the current credentials say.
Result<SessionHandle> open_handle(const std::string& servers, const ConnectOptions& options,
                                  Duration timeout, watcher_fn on_event, void* context);

// Whether the credentials have been rotated since the handle was opened.
inline bool is_outdated(const SessionHandle& handle, const ConnectOptions& options) {
  return handle && handle.get_deleter().credentials != options.credentials();
}

std::optional<HostPort> numeric_address(const sockaddr* address);

// The configured server that resolves to `peer`. The C client knows only addresses, but
// certificates and Kerberos principals have names.
std::optional<HostPort> server_at(const Address& address, const sockaddr* peer);

}  // namespace topickeeper::zk

#include "integrations/systemd.h"

#include "base/environment.h"
#include "base/os/unix_socket.h"
#include "base/text.h"

namespace topickeeper {

Systemd::Systemd()
    : socket_path_(process_variable("NOTIFY_SOCKET")),
      watchdog_(parse_integer(process_variable("WATCHDOG_USEC")).value_or(0)) {
  if (socket_path_.starts_with('@')) socket_path_.front() = '\0';
}

void Systemd::notify(std::string_view assignments) const {
  send_unix_datagram(socket_path_, assignments);
}

void Systemd::ping_watchdog() {
  const auto now = std::chrono::steady_clock::now();
  if (watchdog_.count() <= 0 || now < next_ping_) return;
  next_ping_ = now + watchdog_ / 4;
  notify("WATCHDOG=1");
}

}  // namespace topickeeper

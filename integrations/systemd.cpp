#include "integrations/systemd.h"

#include <cstddef>
#include <cstdlib>

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

namespace topickeeper {
namespace {

std::string take_variable(const char* name) {
  const char* found = std::getenv(name);
  if (!found) return "";
  std::string value = found;
  unsetenv(name);
  return value;
}

}  // namespace

Systemd::Systemd()
    : socket_path_(take_variable("NOTIFY_SOCKET")),
      watchdog_(parse_integer(take_variable("WATCHDOG_USEC")).value_or(0)) {
  if (socket_path_.starts_with('@')) socket_path_.front() = '\0';
}

void Systemd::notify(std::string_view assignments) const {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (socket_path_.empty() || socket_path_.size() > sizeof address.sun_path) return;
  socket_path_.copy(address.sun_path, socket_path_.size());
  const int sender = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  if (sender < 0) return;
  sendto(sender, assignments.data(), assignments.size(), MSG_NOSIGNAL,
         reinterpret_cast<const sockaddr*>(&address),
         offsetof(sockaddr_un, sun_path) + socket_path_.size());
  close(sender);
}

void Systemd::feed_watchdog() {
  const auto now = std::chrono::steady_clock::now();
  if (watchdog_.count() <= 0 || now < next_feed_) return;
  next_feed_ = now + watchdog_ / 4;
  notify("WATCHDOG=1");
}

}  // namespace topickeeper

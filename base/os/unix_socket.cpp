#include "base/os/unix_socket.h"

#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

#include "base/os/file_descriptor.h"

namespace topickeeper {

void send_unix_datagram(std::string_view path, std::string_view message) {
  sockaddr_un address{.sun_family = AF_UNIX};
  if (path.empty() || path.size() > sizeof address.sun_path) return;
  path.copy(address.sun_path, path.size());
  const FileDescriptor sender(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (!sender.is_open()) return;
  ::sendto(sender.get(), message.data(), message.size(), MSG_NOSIGNAL,
           reinterpret_cast<const sockaddr*>(&address),
           offsetof(sockaddr_un, sun_path) + path.size());
}

}  // namespace topickeeper

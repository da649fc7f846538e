#include "zk/wire/socket.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "zk/wire/codec.h"

namespace topickeeper::zk::wire {
namespace {

// The server does not limit its replies.
constexpr size_t largest_message = size_t{256} << 20;

bool should_try_again() { return errno == EAGAIN || errno == EINTR; }

tl::unexpected<Error> socket_failure(int code) {
  return fail("{}", std::generic_category().message(code));
}

}  // namespace

Result<bool> Socket::wait_until_ready(short events, Instant deadline) const {
  while (true) {
    std::array<pollfd, 2> watched = {
        {{socket_.get(), events, 0}, {stopped_.descriptor(), POLLIN, 0}}};
    const Duration left = std::clamp<Duration>(std::chrono::ceil<Duration>(deadline - Clock::now()),
                                               Duration::zero(), std::chrono::hours(1));
    ::poll(watched.data(), watched.size(), static_cast<int>(left.count()));
    if (watched[1].revents) return fail("stopped");
    if (watched[0].revents) return true;
    if (Clock::now() >= deadline) return false;
  }
}

Result<void> Socket::connect(const Server& server, Duration patience) {
  std::string host = server.host;
  if (host.starts_with('[')) host = host.substr(1, host.size() - 2);
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (::getaddrinfo(host.c_str(), std::to_string(server.port).c_str(), &wanted, &found) != 0)
    return fail("the host name does not resolve");
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, ::freeaddrinfo);

  int code = 0;
  for (const addrinfo* address = found; address; address = address->ai_next) {
    socket_ =
        FileDescriptor(::socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (::connect(socket_.get(), address->ai_addr, address->ai_addrlen) != 0 &&
        errno != EINPROGRESS) {
      code = errno;
      continue;
    }
    const auto ready = wait_until_ready(POLLOUT, Clock::now() + patience);
    if (!ready) return fail(ready.error());
    code = ETIMEDOUT;
    socklen_t size = sizeof code;
    if (*ready) ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &code, &size);
    if (code != 0) continue;
    const int on = 1;
    ::setsockopt(socket_.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return {};
  }
  return socket_failure(code);
}

Result<void> Socket::send(std::string_view message, Instant deadline) {
  const std::string framed = Encoder().text(message).bytes();
  for (std::string_view rest = framed; !rest.empty();) {
    const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      rest.remove_prefix(static_cast<size_t>(sent));
      continue;
    }
    if (!should_try_again()) return socket_failure(errno);
    const auto ready = wait_until_ready(POLLOUT, deadline);
    if (!ready) return fail(ready.error());
    if (!*ready) return socket_failure(ETIMEDOUT);
  }
  return {};
}

Result<std::optional<std::string>> Socket::receive(Instant deadline) {
  while (true) {
    Decoder pending(std::string_view(received_).substr(consumed_));
    const size_t size = static_cast<uint32_t>(pending.int32());
    if (size > largest_message) return fail("the reply is too large, or is not ZooKeeper's");
    if (pending.ok() && pending.rest().size() >= size) {
      consumed_ += sizeof(int32_t) + size;
      return std::string(pending.rest().substr(0, size));
    }
    received_.erase(0, std::exchange(consumed_, 0));

    const auto ready = wait_until_ready(POLLIN, deadline);
    if (!ready) return fail(ready.error());
    if (!*ready) return std::nullopt;
    std::array<char, 65536> buffer;
    const ssize_t got = ::recv(socket_.get(), buffer.data(), buffer.size(), 0);
    if (got == 0) return fail("the server closed the connection");
    if (got < 0 && !should_try_again()) return socket_failure(errno);
    if (got > 0) received_.append(buffer.data(), static_cast<size_t>(got));
  }
}

}  // namespace topickeeper::zk::wire

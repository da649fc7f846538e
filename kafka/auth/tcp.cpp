#include "kafka/auth/tcp.h"

#include <algorithm>
#include <cerrno>
#include <future>
#include <system_error>
#include <thread>

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace topickeeper::kafka::auth {
namespace {

using ResolvedAddresses = std::shared_ptr<const addrinfo>;

tl::unexpected<Error> socket_failure(int code) {
  return fail("{}", std::generic_category().message(code));
}

Result<ResolvedAddresses> resolve_now(const std::string& host, int port, int flags = 0) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV | flags, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
  if (code != 0) return fail("cannot resolve the host name: {}", ::gai_strerror(code));
  return ResolvedAddresses(found, ::freeaddrinfo);
}

// getaddrinfo has no deadline, so it runs on a thread that can be left behind.
Result<ResolvedAddresses> resolve_by(const std::string& host, int port, Instant deadline) {
  if (auto numeric = resolve_now(host, port, AI_NUMERICHOST)) return numeric;
  std::packaged_task<Result<ResolvedAddresses>()> task([=] { return resolve_now(host, port); });
  auto answer = task.get_future();
  std::thread(std::move(task)).detach();
  if (answer.wait_until(deadline) != std::future_status::ready) {
    return fail("timed out resolving the host name");
  }
  return answer.get();
}

}  // namespace

Result<std::unique_ptr<TcpSocket>> TcpSocket::connect(const std::string& host, int port,
                                                      Instant deadline) {
  const auto connect_to = [](const addrinfo& address,
                             Instant until) -> Result<std::unique_ptr<TcpSocket>> {
    const int descriptor =
        ::socket(address.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) return socket_failure(errno);
    auto socket = std::make_unique<TcpSocket>(descriptor);
    const int on = 1;
    ::setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    ::setsockopt(descriptor, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    if (::connect(descriptor, address.ai_addr, address.ai_addrlen) != 0 && errno != EINPROGRESS) {
      return socket_failure(errno);
    }
    if (const auto ready = socket->await(POLLOUT, until); !ready) return fail(ready.error());
    int code = 0;
    socklen_t size = sizeof code;
    ::getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &code, &size);
    if (code != 0) return socket_failure(code);
    return socket;
  };

  const auto addresses = resolve_by(host, port, deadline);
  if (!addresses) return fail(addresses.error());
  const addrinfo* address = addresses->get();
  for (; address->ai_next; address = address->ai_next) {
    // An address that never answers must leave time for the rest.
    const Instant now = Clock::now();
    if (auto socket = connect_to(*address, now + (deadline - now) / 2)) return socket;
  }
  return connect_to(*address, deadline);
}

TcpSocket::~TcpSocket() { ::close(descriptor_); }

Result<void> TcpSocket::await(short event, Instant deadline) const {
  while (true) {
    const auto left = std::chrono::ceil<Duration>(deadline - Clock::now()).count();
    pollfd watched{.fd = descriptor_, .events = event};
    const int ready = ::poll(&watched, 1, static_cast<int>(std::clamp<int64_t>(left, 0, 60'000)));
    if (ready > 0) return {};
    if (ready < 0 && errno != EINTR) return socket_failure(errno);
    if (Clock::now() >= deadline) return fail("timed out");
  }
}

Result<void> TcpSocket::await_after_failure(short event, Instant deadline) {
  if (errno == EAGAIN || errno == EINTR) return await(event, deadline);
  dropped_ = errno == ECONNRESET || errno == EPIPE;
  return socket_failure(errno);
}

Result<void> TcpSocket::write(std::string_view bytes, Instant deadline) {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent >= 0) {
      bytes.remove_prefix(static_cast<size_t>(sent));
    } else if (auto ready = await_after_failure(POLLOUT, deadline); !ready) {
      return ready;
    }
  }
  return {};
}

Result<size_t> TcpSocket::read_some(std::span<char> buffer, Instant deadline) {
  while (true) {
    const ssize_t got = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
    if (got > 0) return static_cast<size_t>(got);
    if (got == 0) {
      dropped_ = true;
      return fail("the broker closed the connection");
    }
    if (const auto ready = await_after_failure(POLLIN, deadline); !ready) {
      return fail(ready.error());
    }
  }
}

Result<std::string> TcpSocket::read(size_t size, Instant deadline) {
  return read_exactly(*this, size, deadline);
}

}  // namespace topickeeper::kafka::auth

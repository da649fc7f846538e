#include "base/net/listen.h"

#include <array>
#include <cerrno>
#include <memory>
#include <system_error>

#include <netdb.h>
#include <netinet/in.h>

#include "base/lookup.h"

namespace topickeeper {
namespace {

using ResolvedAddresses = std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)>;

// Null if there is no such host.
ResolvedAddresses resolve_for_listening(const std::string& host, int port) {
  const addrinfo wanted{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(host.c_str(), std::to_string(port).c_str(), &wanted, &found);
  return {code == 0 ? found : nullptr, ::freeaddrinfo};
}

int bound_port(const FileDescriptor& socket) {
  sockaddr_in6 address{};  // IPv4's has its port in the same place
  socklen_t size = sizeof address;
  ::getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
  return ntohs(address.sin6_port);
}

// Sets errno if it fails.
bool start_listening(const FileDescriptor& socket, const addrinfo& address, bool ipv6_only) {
  if (!socket.is_open()) return false;
  const int on = 1;
  ::setsockopt(socket.get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (ipv6_only) ::setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &on, sizeof on);
  return ::bind(socket.get(), address.ai_addr, address.ai_addrlen) == 0 &&
         ::listen(socket.get(), SOMAXCONN) == 0;
}

}  // namespace

Result<std::vector<std::string>> listen_addresses(const std::string& host) {
  const ResolvedAddresses found = resolve_for_listening(host, 0);
  if (!found) return fail("no such host");
  std::vector<std::string> addresses;
  for (const addrinfo* next = found.get(); next; next = next->ai_next) {
    std::array<char, NI_MAXHOST> text{};
    ::getnameinfo(next->ai_addr, next->ai_addrlen, text.data(), text.size(), nullptr, 0,
                  NI_NUMERICHOST);
    if (std::string address = text.data(); !contains(addresses, address))
      addresses.push_back(std::move(address));
  }
  if (addresses.front() == "::") addresses.emplace_back("0.0.0.0");
  return addresses;
}

Result<ListeningSockets> listen_on(const std::vector<std::string>& addresses, int port,
                                   int (*open_socket)(int, int, int)) {
  ListeningSockets listening{.port = port};
  int failure = 0;
  const auto failed = [&] { return fail("{}", std::generic_category().message(failure)); };
  for (const std::string& address : addresses) {
    const ResolvedAddresses found = resolve_for_listening(address, listening.port);
    if (!found) return fail("no such host");
    FileDescriptor socket(
        open_socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (start_listening(socket, *found, /*ipv6_only=*/address == "::")) {
      listening.port = bound_port(socket);
      listening.sockets.push_back(std::move(socket));
      continue;
    }
    failure = errno;
    if (failure != EAFNOSUPPORT && failure != EADDRNOTAVAIL) return failed();
  }
  if (listening.sockets.empty()) return failed();
  return listening;
}

}  // namespace topickeeper

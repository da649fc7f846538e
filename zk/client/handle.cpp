#include "zk/client/handle.h"

#include <array>

#include <netdb.h>
#include <netinet/in.h>

#include "base/net/openssl.h"
#include "zk/client/client.h"

#ifdef TOPICKEEPER_ZOOKEEPER_SECURITY
#include <zookeeper/zookeeper_security.h>
#endif

namespace topickeeper::zk {
namespace {

void discard_client_log(const char* /*message*/) {}

#ifdef TOPICKEEPER_ZOOKEEPER_SECURITY

// Gives the C client our TLS settings and SASL logins, on its I/O thread. The client cannot say why
// a connection failed, so errors are dropped here, and wire::diagnose finds the cause.
class SecurityCallbacks {
 public:
  SecurityCallbacks(Address address, std::shared_ptr<const Credentials> credentials)
      : address_(std::move(address)), credentials_(std::move(credentials)) {}
  SecurityCallbacks(const SecurityCallbacks&) = delete;
  SecurityCallbacks& operator=(const SecurityCallbacks&) = delete;

  const zoo_security* get() const { return &callbacks_; }

 private:
  static SSL* new_tls(void* context, const sockaddr* peer) {
    const auto& self = *static_cast<SecurityCallbacks*>(context);
    const auto server = server_at(self.address_, peer);
    if (!server) return nullptr;
    auto connection = new_tls_connection(*self.credentials_->tls, server->host);
    return connection ? connection->release() : nullptr;
  }

  static zoo_sasl_result sasl_step(void* context, const sockaddr* peer, const buffer* challenge,
                                   buffer* response) {
    auto& self = *static_cast<SecurityCallbacks*>(context);
    if (!challenge && !self.begin_login(peer)) return ZOO_SASL_ERROR;
    auto next = self.exchange_->respond(
        challenge && challenge->len > 0 ? std::string_view(challenge->buff, challenge->len) : "");
    if (!next) return ZOO_SASL_ERROR;
    if (!*next) return ZOO_SASL_DONE;
    self.response_ = std::move(**next);
    *response = {static_cast<int32_t>(self.response_.size()), self.response_.data()};
    return ZOO_SASL_RESPOND;
  }

  bool begin_login(const sockaddr* peer) {
    const auto server = server_at(address_, peer);
    exchange_ = server ? credentials_->begin_sasl(server->host).value_or(nullptr) : nullptr;
    return exchange_ != nullptr;
  }

  Address address_;
  std::shared_ptr<const Credentials> credentials_;
  zoo_security callbacks_{this, credentials_->tls ? new_tls : nullptr,
                          credentials_->begin_sasl ? sasl_step : nullptr};
  std::unique_ptr<SaslExchange> exchange_;
  std::string response_;
};

#endif

}  // namespace

Result<void> check_build_supports([[maybe_unused]] const Credentials& credentials) {
#ifndef TOPICKEEPER_ZOOKEEPER_SECURITY
  if (credentials.has_tls_or_sasl()) {
    return fail(Error{"this topickeeper was built without TLS and SASL for ZooKeeper",
                      "use a released binary, or build it on Debian with scripts/build",
                      ErrorCode::unsupported});
  }
#endif
  return {};
}

Result<SessionHandle> open_handle(const std::string& servers, const ConnectOptions& options,
                                  Duration timeout, watcher_fn on_event, void* context) {
  CloseSession close{options.credentials()};
  if (const auto usable = check_build_supports(*close.credentials); !usable)
    return fail(usable.error());
  const auto timeout_ms = static_cast<int>(timeout.count());
#ifdef TOPICKEEPER_ZOOKEEPER_SECURITY
  const auto callbacks = std::make_shared<SecurityCallbacks>(options.address, close.credentials);
  close.callbacks = callbacks;
  zhandle_t* handle = zookeeper_init_secure(servers.c_str(), on_event, timeout_ms, context,
                                            discard_client_log, callbacks->get());
#else
  zhandle_t* handle = zookeeper_init2(servers.c_str(), on_event, timeout_ms, nullptr, context, 0,
                                      discard_client_log);
#endif
  if (!handle) return fail("cannot start a ZooKeeper client for {}", options.address.text);
  if (const std::string& digest = close.credentials->digest; !digest.empty())
    zoo_add_auth(handle, "digest", digest.data(), static_cast<int>(digest.size()), nullptr,
                 nullptr);
  return SessionHandle(handle, std::move(close));
}

std::optional<HostPort> numeric_address(const sockaddr* address) {
  const socklen_t size =
      address->sa_family == AF_INET6 ? sizeof(sockaddr_in6) : sizeof(sockaddr_in);
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  if (::getnameinfo(address, size, host.data(), host.size(), port.data(), port.size(),
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
    return std::nullopt;
  }
  return HostPort{host.data(), std::stoi(port.data())};
}

std::optional<HostPort> server_at(const Address& address, const sockaddr* peer) {
  const auto wanted = numeric_address(peer);
  for (const HostPort& server : address.servers) {
    addrinfo* found = nullptr;
    if (!wanted || server.port != wanted->port ||
        ::getaddrinfo(server.host.c_str(), nullptr, nullptr, &found) != 0) {
      continue;
    }
    const std::unique_ptr<addrinfo, decltype(&::freeaddrinfo)> list(found, ::freeaddrinfo);
    for (const addrinfo* next = list.get(); next; next = next->ai_next) {
      const auto candidate = numeric_address(next->ai_addr);
      if (candidate && candidate->host == wanted->host) return server;
    }
  }
  return std::nullopt;
}

}  // namespace topickeeper::zk

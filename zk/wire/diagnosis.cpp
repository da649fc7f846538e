#include "zk/wire/diagnosis.h"

#include <algorithm>
#include <vector>

#include "base/net/openssl.h"
#include "zk/wire/connection.h"

namespace topickeeper::zk::wire {
namespace {

constexpr Duration probe_timeout = std::chrono::seconds(2);

// No authority is trusted here, so the handshake ends at the server's certificate.
bool speaks_tls(const HostPort& server, Duration timeout) {
  TlsContext context{.checks_host_name = false};
  context.openssl.reset(SSL_CTX_new(TLS_client_method()));
  if (!context.openssl) return false;
  SSL_CTX_set_verify(context.openssl.get(), SSL_VERIFY_PEER, nullptr);
  const Instant deadline = Clock::now() + timeout;
  const auto started = TcpSocket::connect(server, deadline).and_then([&](TcpSocket&& socket) {
    return socket.start_tls(context, server.host, deadline);
  });
  return !started && started.error().cause == SocketError::Cause::untrusted_certificate;
}

// It sends no credentials.
bool speaks_plain_text(const HostPort& server, Duration timeout) {
  return Connection::open(server, {.timeout = timeout}, {}).has_value();
}

// A server hangs up on the wrong protocol just as it does while it has no quorum, so the other
// protocol is tried to tell the two apart.
std::optional<Error> probe(const HostPort& server, const ConnectOptions& options) {
  const auto opened = Connection::open(server, options, {});
  if (opened) return std::nullopt;
  if (opened.error().code != ErrorCode::unavailable) return opened.error();
  const bool uses_tls = options.credentials()->tls != nullptr;
  if (uses_tls && speaks_plain_text(server, options.timeout)) {
    return Error{fmt::format("ZooKeeper at {} does not speak TLS", to_string(server)),
                 "use its secureClientPort, or leave out --zookeeper-tls-config-file",
                 ErrorCode::unauthenticated};
  }
  if (!uses_tls && speaks_tls(server, options.timeout)) {
    return Error{fmt::format("ZooKeeper at {} requires TLS", to_string(server)),
                 "pass --zookeeper-tls-config-file, with zookeeper.ssl.client.enable=true",
                 ErrorCode::unauthenticated};
  }
  return opened.error();
}

}  // namespace

Error explain(const SocketError& error) {
  switch (error.cause) {
    case SocketError::Cause::wrong_host_name:
      return {"its certificate is not for the host name " + error.detail,
              "use a name that the certificate lists", error.code};
    case SocketError::Cause::untrusted_certificate:
      return {"its certificate is not trusted: " + error.detail,
              "zookeeper.ssl.truststore.location must hold the authority that issued it",
              error.code};
    case SocketError::Cause::client_certificate_missing:
      return {"it requires a client certificate", "set zookeeper.ssl.keystore.location",
              error.code};
    case SocketError::Cause::client_certificate_refused:
      return {"it did not accept our client certificate",
              "check that it has not expired, and that ZooKeeper trusts its issuer", error.code};
    case SocketError::Cause::not_tls:
    case SocketError::Cause::closed_by_peer:
    case SocketError::Cause::other:
      break;
  }
  return {error.detail, "", error.code};
}

std::optional<Error> diagnose(const ConnectOptions& options,
                              const std::function<bool()>& is_needed) {
  ConnectOptions brief = options;
  brief.timeout = std::min(options.timeout, probe_timeout);
  std::vector<Error> refusals;
  std::optional<Error> last;
  for (const HostPort& server : options.address.servers) {
    if (!is_needed()) return std::nullopt;
    last = probe(server, brief);
    if (!last) return std::nullopt;
    if (!last->is_retriable()) refusals.push_back(*last);
    if (refusals.size() * 2 > options.address.servers.size()) return refusals.front();
  }
  if (refusals.empty()) return last;
  return Error{refusals.front().message, refusals.front().hint, ErrorCode::unavailable};
}

}  // namespace topickeeper::zk::wire

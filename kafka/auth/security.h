#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/net/tcp_socket.h"
#include "base/result.h"

// TLS and SASL for connections to brokers. No error or hint ever holds a secret.
namespace topickeeper::kafka {

// The client's side of one connection's SASL login.
class SaslExchange {
 public:
  virtual ~SaslExchange() = default;

  // Returns the next message for the broker, or nothing once the login is complete. The first
  // `challenge` is empty.
  virtual Result<std::optional<std::string>> respond(std::string_view challenge) = 0;

  // What to tell the user if the broker refuses the login.
  virtual std::string failure_hint() const { return "check the user name and password"; }
};

// The credentials of OAUTHBEARER.
struct BearerToken {
  std::string token{};
  std::map<std::string, std::string> extensions{};
};

// The security settings of a client.properties file. Shared by all connections, and thread-safe.
class Security {
 public:
  virtual ~Security() = default;

  // PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
  virtual std::string protocol() const = 0;
  bool uses_tls() const { return protocol().ends_with("SSL"); }
  bool uses_sasl() const { return protocol().starts_with("SASL"); }

  // Connects, and makes the TLS handshake if the protocol has one. It does not log in.
  virtual Result<TcpSocket> connect(const HostPort& address, Instant deadline) const = 0;

  // Our principal, such as "User:alice". It is "User:*" if only the brokers can work it out.
  virtual std::string principal() const = 0;

  // Empty without SASL.
  virtual std::string sasl_mechanism() const = 0;
  virtual Result<std::unique_ptr<SaslExchange>> begin_sasl(Instant deadline) const = 0;

  // The OAUTHBEARER token, for a client library that makes the exchange itself.
  virtual Result<BearerToken> bearer(Instant deadline) const = 0;
};

// Reads Kafka's client.properties and the stores that it names. An empty path means PLAINTEXT.
Result<std::shared_ptr<const Security>> load_security(const std::string& path);

// Words the failure of a connection to a broker, with a hint about client.properties.
Error explain_socket_error(const SocketError& error);

}  // namespace topickeeper::kafka

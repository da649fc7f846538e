#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/net/tcp_socket.h"
#include "base/result.h"

// Reaching a broker: TCP, TLS and SASL. No error or hint ever holds a secret.
namespace topickeeper::kafka {

// One SASL exchange.
class SaslExchange {
 public:
  virtual ~SaslExchange() = default;
  // What to send after the server's `challenge`, which is empty at first. Nothing once complete.
  virtual Result<std::optional<std::string>> respond(std::string_view challenge) = 0;
};

// What OAUTHBEARER presents.
struct BearerToken {
  std::string token{};
  std::map<std::string, std::string> extensions{};
};

// What a client.properties file says about security. Shared by all connections; thread-safe.
class Security {
 public:
  virtual ~Security() = default;

  // PLAINTEXT, SSL, SASL_PLAINTEXT or SASL_SSL.
  virtual std::string protocol() const = 0;

  bool uses_tls() const { return protocol().ends_with("SSL"); }

  // Connects, and makes the TLS handshake if the protocol has one. It does not log in.
  virtual Result<TcpSocket> connect(const HostPort& address, Instant deadline) const = 0;

  // Whom the brokers take us for: "User:alice", or "User:*" if that cannot be told from here.
  virtual std::string principal() const = 0;

  // Empty without SASL.
  virtual std::string sasl_mechanism() const = 0;
  virtual Result<std::unique_ptr<SaslExchange>> begin_sasl(Instant deadline) const = 0;

  // With OAUTHBEARER, for a client that makes the exchange itself.
  virtual Result<BearerToken> bearer(Instant deadline) const = 0;
};

// Reads Kafka's client.properties and the stores that it names. An empty path means plain text.
Result<std::shared_ptr<const Security>> load_security(const std::string& path);

}  // namespace topickeeper::kafka

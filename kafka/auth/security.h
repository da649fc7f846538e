#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/result.h"

// Reaching a broker: TCP, TLS and SASL. No error or hint ever holds a secret.
namespace topickeeper::kafka {

// One connection, with TLS already negotiated and verified if it is wanted. Not thread-safe.
class Socket {
 public:
  virtual ~Socket() = default;
  virtual Result<void> write(std::string_view bytes, Instant deadline) = 0;
  // Exactly `size` bytes.
  virtual Result<std::string> read(size_t size, Instant deadline) = 0;
};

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

  // A failure that trying again cannot mend, such as an untrusted certificate, is `lasting`.
  virtual Result<std::unique_ptr<Socket>> connect(const std::string& host, int port,
                                                  Instant deadline) const = 0;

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

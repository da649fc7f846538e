#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/net/tcp_socket.h"
#include "base/result.h"
#include "kafka/auth/sasl.h"

// TLS and SASL for connections to brokers. No error or hint ever holds a secret.
namespace topickeeper::kafka {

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

  // About properties that are passed over.
  virtual std::vector<std::string> warnings() const = 0;

  // Reads the files again if one has changed. After a failure the earlier settings stay in force.
  virtual Result<void> reload() const = 0;

  // Our principal, such as "User:alice". It is "User:*" if only the brokers can work it out.
  virtual std::string principal() const = 0;

  // Its fields are empty without SASL.
  virtual auth::SaslLogin sasl() const = 0;
};

// Reads Kafka's client.properties and the files that it names. An empty path means PLAINTEXT. Each
// new connection first reloads them, so that secrets can be rotated.
Result<std::shared_ptr<const Security>> load_security(const std::string& path,
                                                      Environment environment);

Error explain_socket_error(const SocketError& error);

}  // namespace topickeeper::kafka

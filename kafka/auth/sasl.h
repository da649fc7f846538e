#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kafka/auth/jaas.h"
#include "kafka/auth/properties.h"
#include "kafka/auth/security.h"

namespace topickeeper::kafka::auth {

// The credentials for one SASL mechanism. Its functions are thread-safe.
struct SaslLogin {
  std::string mechanism{};
  // Starts the exchange for one connection.
  std::function<Result<std::unique_ptr<SaslExchange>>(Instant deadline)> begin{};
  std::string user{};                                             // only with a password
  std::function<Result<BearerToken>(Instant deadline)> bearer{};  // only with a token
};

// Checks the sasl.* properties. It contacts no server.
Result<SaslLogin> load_sasl(const Properties& properties);

struct SaslConfig {
  std::string mechanism;
  const Properties& properties;
  LoginModule login_module;  // empty if sasl.jaas.config is not set
};

// The mechanisms. Each has a file of its own, and an entry in the table in sasl.cpp.
Result<SaslLogin> load_plain(const SaslConfig& config);
Result<SaslLogin> load_scram(const SaslConfig& config);
Result<SaslLogin> load_oauth(const SaslConfig& config);

struct PasswordCredentials {
  std::string user;
  std::string password;
};

// For the mechanisms that take a user name and a password from sasl.jaas.config.
Result<PasswordCredentials> password_credentials(const SaslConfig& config);

}  // namespace topickeeper::kafka::auth

#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "kafka/auth/jaas.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

class SaslExchange {
 public:
  virtual ~SaslExchange() = default;

  // Returns the next message for the broker, or nothing once the login is complete. The first
  // `challenge` is empty.
  virtual Result<std::optional<std::string>> respond(std::string_view challenge) = 0;

  virtual std::string failure_hint() const { return "check the user name and password"; }
};

struct BearerToken {
  std::string token{};
  std::map<std::string, std::string> extensions{};
};

// The credentials for one SASL mechanism. Its functions are thread-safe.
struct SaslLogin {
  std::string mechanism{};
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

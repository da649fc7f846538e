#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "base/clock.h"
#include "base/net/sasl_exchange.h"
#include "kafka/auth/jaas.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

using topickeeper::SaslExchange;

struct BearerToken {
  std::string token{};
  std::map<std::string, std::string> extensions{};
};

struct LoginRequest {
  std::string host{};  // the broker's, as it is advertised
  Instant deadline{};
};

// The credentials for one SASL mechanism. Its functions are thread-safe.
struct SaslLogin {
  using Settings = std::map<std::string, std::string>;

  std::string mechanism{};
  std::function<Result<std::unique_ptr<SaslExchange>>(const LoginRequest&)> begin{};
  // `produce` and `consume` log in through librdkafka. This gives its settings for the login. If
  // `bearer` is set, librdkafka gets its OAUTHBEARER tokens from that.
  std::function<Result<Settings>()> prepare_rdkafka{};
  std::function<Result<BearerToken>(const LoginRequest&)> bearer{};
  std::string user{};  // empty unless it is the principal's name
};

// Checks the sasl.* properties. It contacts no server.
Result<SaslLogin> load_sasl(const Properties& properties, const Environment& environment);

inline constexpr std::string_view jaas_key = "sasl.jaas.config";

struct SaslConfig {
  std::string mechanism;
  const Properties& properties;
  LoginModule login_module;  // empty if sasl.jaas.config is not set
  const Environment& environment;

  // Empty if the login module lacks it.
  std::string option(const std::string& name) const;
};

// The mechanisms. Each has a file of its own, and an entry in the table in sasl.cpp.
Result<SaslLogin> load_plain(const SaslConfig& config);
Result<SaslLogin> load_scram(const SaslConfig& config);
Result<SaslLogin> load_oauth(const SaslConfig& config);
Result<SaslLogin> load_strimzi_oauth(const SaslConfig& config);
Result<SaslLogin> load_kerberos(const SaslConfig& config);
Result<SaslLogin> load_msk_iam(const SaslConfig& config);

// An exchange in which the client sends one message, and any answer but an error means success.
std::unique_ptr<SaslExchange> single_message_exchange(std::string message,
                                                      std::optional<std::string> failure_hint = {});

struct PasswordCredentials {
  std::string user;
  std::string password;

  SaslLogin login(const std::string& mechanism, decltype(SaslLogin::begin) begin) const;
};

// For the mechanisms that take a user name and a password from sasl.jaas.config.
Result<PasswordCredentials> password_credentials(const SaslConfig& config);

SaslLogin zookeeper_digest_md5_login(const PasswordCredentials& credentials);

}  // namespace topickeeper::kafka::auth

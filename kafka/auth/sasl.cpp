#include "kafka/auth/sasl.h"

#include <utility>

#include "base/lookup.h"
#include "base/text.h"
#include "kafka/auth/jaas.h"
#include "kafka/auth/oauth.h"
#include "kafka/auth/scram.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view jaas_key = "sasl.jaas.config";
constexpr std::string_view mechanism_key = "sasl.mechanism";
constexpr const char* supported_mechanisms =
    "set sasl.mechanism to PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER, or use mutual TLS";

// RFC 4616.
class PlainExchange final : public SaslExchange {
 public:
  PlainExchange(const std::string& user, const std::string& password)
      : message_('\0' + user + '\0' + password) {}

  Result<std::optional<std::string>> respond(std::string_view /*challenge*/) override {
    return std::exchange(message_, std::nullopt);
  }

 private:
  std::optional<std::string> message_;
};

Result<std::string> chosen_mechanism(const Properties& properties) {
  const std::string mechanism = properties.get(mechanism_key);
  const auto unsupported = [&](std::string_view message) {
    return properties.reject(mechanism_key, message, supported_mechanisms);
  };
  const std::string handler = properties.get("sasl.login.callback.handler.class");
  if (mechanism == "AWS_MSK_IAM" || handler.starts_with("software.amazon.msk.")) {
    return unsupported("Amazon MSK IAM is not supported");
  }
  if (mechanism == "GSSAPI") return unsupported("Kerberos (GSSAPI) is not supported");
  if (mechanism.empty()) {
    return unsupported("sasl.mechanism is not set, and its default, Kerberos, is not supported");
  }
  if (mechanism == "PLAIN" || mechanism == "SCRAM-SHA-256" || mechanism == "SCRAM-SHA-512" ||
      mechanism == "OAUTHBEARER") {
    return mechanism;
  }
  // A stray backslash may have joined a secret line to this one, so only the first word is shown.
  const std::string name = mechanism.substr(0, mechanism.find_first_of(" \t="));
  return unsupported(fmt::format("the SASL mechanism {} is not supported", printable(name)));
}

Result<LoginModule> login_module(const Properties& properties) {
  if (!properties.has(jaas_key)) return LoginModule{};
  auto login = parse_jaas(properties.get(jaas_key));
  if (!login) {
    return properties.reject(jaas_key, fmt::format("{} {}", jaas_key, login.error().message));
  }
  // Matching the end admits the shaded copies of these classes.
  for (const std::string_view known :
       {".PlainLoginModule", ".ScramLoginModule", ".OAuthBearerLoginModule"}) {
    if (login->class_name.ends_with(known)) return login;
  }
  return properties.reject(jaas_key, "the login module in sasl.jaas.config is not supported",
                           "use Kafka's PlainLoginModule, ScramLoginModule or "
                           "OAuthBearerLoginModule");
}

Result<SaslStarter> load_password_login(const Properties& properties, const std::string& mechanism,
                                        const LoginModule& login) {
  const std::string user = value_in(login.options, "username").value_or("");
  const std::string password = value_in(login.options, "password").value_or("");
  if (user.empty() || password.empty()) {
    return properties.reject(
        jaas_key, fmt::format("{} needs a username and a password in {}", mechanism, jaas_key));
  }
  if (lower_case(value_in(login.options, "tokenauth").value_or("")) == "true") {
    return properties.reject(jaas_key, "delegation tokens (tokenauth) are not supported");
  }
  constexpr std::string_view handler_key = "sasl.login.callback.handler.class";
  if (properties.has(handler_key)) {
    return properties.reject(handler_key,
                             fmt::format("{} is not supported with {}", handler_key, mechanism));
  }
  return [=](Instant /*deadline*/) -> Result<std::unique_ptr<SaslExchange>> {
    if (mechanism == "PLAIN") return std::make_unique<PlainExchange>(user, password);
    return begin_scram(mechanism, user, password);
  };
}

}  // namespace

Result<SaslLogin> load_sasl(const Properties& properties) {
  const auto mechanism = chosen_mechanism(properties);
  if (!mechanism) return fail(mechanism.error());
  const auto login = login_module(properties);
  if (!login) return fail(login.error());
  if (*mechanism == "OAUTHBEARER") return load_oauth(properties, *login);
  const auto starter = load_password_login(properties, *mechanism, *login);
  if (!starter) return fail(starter.error());

  return SaslLogin{*mechanism, *starter, value_in(login->options, "username").value_or("")};
}

}  // namespace topickeeper::kafka::auth

#include "kafka/auth/sasl.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view jaas_key = "sasl.jaas.config";
constexpr std::string_view mechanism_key = "sasl.mechanism";
constexpr std::string_view login_handler_key = "sasl.login.callback.handler.class";

struct Mechanism {
  std::string_view name;
  std::string_view login_module;  // the Java class, without its package
  Result<SaslLogin> (*load)(const SaslConfig& config);
};

constexpr auto mechanisms = std::to_array<Mechanism>({
    {"PLAIN", "PlainLoginModule", load_plain},
    {"SCRAM-SHA-256", "ScramLoginModule", load_scram},
    {"SCRAM-SHA-512", "ScramLoginModule", load_scram},
    {"OAUTHBEARER", "OAuthBearerLoginModule", load_oauth},
});

// One column of the table, as "a, b or c".
std::string list_choices(std::string_view Mechanism::*column) {
  std::vector<std::string> choices;
  for (const Mechanism& mechanism : mechanisms) {
    if (!contains(choices, mechanism.*column)) choices.emplace_back(mechanism.*column);
  }
  return join(std::span(choices).first(choices.size() - 1), ", ") + " or " + choices.back();
}

Result<const Mechanism*> find_mechanism(const Properties& properties) {
  const std::string name = properties.get(mechanism_key);
  const auto unsupported = [&](std::string_view message) {
    return properties.reject(
        mechanism_key, message,
        fmt::format("set sasl.mechanism to {}, or use mutual TLS", list_choices(&Mechanism::name)));
  };
  if (name == "AWS_MSK_IAM" ||
      properties.get(login_handler_key).starts_with("software.amazon.msk.")) {
    return unsupported("Amazon MSK IAM is not supported");
  }
  if (name == "GSSAPI") return unsupported("Kerberos (GSSAPI) is not supported");
  if (name.empty())
    return unsupported("sasl.mechanism is not set, and its default, Kerberos, is not supported");
  if (const Mechanism* mechanism = find_by(mechanisms, name, &Mechanism::name)) return mechanism;
  // A stray backslash may have joined a secret line to this one, so only the first word is shown.
  const std::string first_word = name.substr(0, name.find_first_of(" \t="));
  return unsupported(fmt::format("the SASL mechanism {} is not supported", printable(first_word)));
}

Result<LoginModule> read_login_module(const Properties& properties) {
  if (!properties.has(jaas_key)) return LoginModule{};
  auto login = parse_jaas(properties.get(jaas_key));
  if (!login)
    return properties.reject(jaas_key, fmt::format("{} {}", jaas_key, login.error().message));
  // The package is ignored, so that shaded copies of Kafka's classes are accepted.
  for (const Mechanism& mechanism : mechanisms) {
    if (login->class_name.ends_with(fmt::format(".{}", mechanism.login_module))) return login;
  }
  return properties.reject(jaas_key, "the login module in sasl.jaas.config is not supported",
                           "use Kafka's " + list_choices(&Mechanism::login_module));
}

}  // namespace

Result<SaslLogin> load_sasl(const Properties& properties) {
  const auto mechanism = find_mechanism(properties);
  if (!mechanism) return fail(mechanism.error());
  auto login = read_login_module(properties);
  if (!login) return fail(login.error());
  return (*mechanism)->load({std::string((*mechanism)->name), properties, std::move(*login)});
}

Result<PasswordCredentials> password_credentials(const SaslConfig& config) {
  const auto option = [&](const char* name) {
    return value_in(config.login_module.options, name).value_or("");
  };
  const Properties& properties = config.properties;
  PasswordCredentials credentials{option("username"), option("password")};
  if (credentials.user.empty() || credentials.password.empty()) {
    return properties.reject(jaas_key, fmt::format("{} needs a username and a password in {}",
                                                   config.mechanism, jaas_key));
  }
  if (lower_case(option("tokenauth")) == "true")
    return properties.reject(jaas_key, "delegation tokens (tokenauth) are not supported");
  if (properties.has(login_handler_key)) {
    return properties.reject(login_handler_key, fmt::format("{} is not supported with {}",
                                                            login_handler_key, config.mechanism));
  }
  return credentials;
}

}  // namespace topickeeper::kafka::auth

#include "kafka/auth/sasl.h"

#include <array>
#include <span>
#include <utility>
#include <vector>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view mechanism_key = "sasl.mechanism";
constexpr std::string_view login_handler_key = "sasl.login.callback.handler.class";
constexpr std::string_view client_handler_key = "sasl.client.callback.handler.class";

// Classes are named without their packages, so that shaded copies are accepted.
struct Mechanism {
  std::string_view name;
  std::string_view login_module;
  Result<SaslLogin> (*load)(const SaslConfig& config);
  // Where rows share a name, the callback handler chooses. The first of them needs none.
  std::string_view handler{};
};

constexpr auto mechanisms = std::to_array<Mechanism>({
    {"PLAIN", "PlainLoginModule", load_plain},
    {"SCRAM-SHA-256", "ScramLoginModule", load_scram},
    {"SCRAM-SHA-512", "ScramLoginModule", load_scram},
    {"OAUTHBEARER", "OAuthBearerLoginModule", load_oauth, "OAuthBearerLoginCallbackHandler"},
    {"OAUTHBEARER", "OAuthBearerLoginModule", load_strimzi_oauth,
     "JaasClientOauthLoginCallbackHandler"},
    {"OAUTHBEARER", "OAuthBearerLoginModule", load_msk_iam, "IAMOAuthBearerLoginCallbackHandler"},
    {"AWS_MSK_IAM", "IAMLoginModule", load_msk_iam, "IAMClientCallbackHandler"},
    {"GSSAPI", "Krb5LoginModule", load_kerberos},
});

class SingleMessageExchange final : public SaslExchange {
 public:
  SingleMessageExchange(std::string message, std::optional<std::string> hint)
      : message_(std::move(message)), hint_(std::move(hint)) {}

  Result<std::optional<std::string>> respond(std::string_view /*challenge*/) override {
    return std::exchange(message_, std::nullopt);
  }
  std::string failure_hint() const override { return hint_.value_or(SaslExchange::failure_hint()); }

 private:
  std::optional<std::string> message_;
  std::optional<std::string> hint_;
};

// One column of the table, as "a, b or c".
std::string list_choices(std::string_view Mechanism::*column) {
  std::vector<std::string> choices;
  for (const Mechanism& mechanism : mechanisms) {
    if (!contains(choices, mechanism.*column)) choices.emplace_back(mechanism.*column);
  }
  return join(std::span(choices).first(choices.size() - 1), ", ") + " or " + choices.back();
}

Result<const Mechanism*> find_mechanism(const Properties& properties) {
  // Kafka's default is Kerberos.
  const std::string name = properties.has(mechanism_key) ? properties.get(mechanism_key) : "GSSAPI";
  if (!find_by(mechanisms, name, &Mechanism::name)) {
    // A stray backslash may have joined a secret line to this one, so only the first word is shown.
    return properties.reject(
        mechanism_key,
        fmt::format("the SASL mechanism {} is not supported",
                    printable(name.substr(0, name.find_first_of(" \t=")))),
        fmt::format("set sasl.mechanism to {}, or use mutual TLS", list_choices(&Mechanism::name)));
  }
  for (const Mechanism& mechanism : mechanisms) {
    const auto fits = [&](std::string_view key) {
      return !properties.has(key) ||
             (!mechanism.handler.empty() &&
              properties.get(key).ends_with(fmt::format(".{}", mechanism.handler)));
    };
    if (mechanism.name == name && fits(login_handler_key) && fits(client_handler_key))
      return &mechanism;
  }
  const std::string_view key =
      properties.has(client_handler_key) ? client_handler_key : login_handler_key;
  return properties.reject(
      key, fmt::format("this {} is not supported with {}", key, name),
      name == "OAUTHBEARER" ? "use client credentials, or a file: URL that holds the token" : "");
}

Result<LoginModule> read_login_module(const Properties& properties) {
  if (!properties.has(jaas_key)) return LoginModule{};
  auto login = parse_jaas(properties.get(jaas_key));
  if (!login)
    return properties.reject(jaas_key, fmt::format("{} {}", jaas_key, login.error().message));

  for (const Mechanism& mechanism : mechanisms) {
    if (login->class_name.ends_with(fmt::format(".{}", mechanism.login_module))) return login;
  }
  return properties.reject(jaas_key, "the login module in sasl.jaas.config is not supported",
                           "use " + list_choices(&Mechanism::login_module));
}

}  // namespace

Result<SaslLogin> load_sasl(const Properties& properties, const Environment& environment) {
  const auto mechanism = find_mechanism(properties);
  if (!mechanism) return fail(mechanism.error());
  auto login = read_login_module(properties);
  if (!login) return fail(login.error());
  return (*mechanism)
      ->load({std::string((*mechanism)->name), properties, std::move(*login), environment});
}

std::string SaslConfig::option(const std::string& name) const {
  return value_in(login_module.options, name).value_or("");
}

std::unique_ptr<SaslExchange> single_message_exchange(std::string message,
                                                      std::optional<std::string> failure_hint) {
  return std::make_unique<SingleMessageExchange>(std::move(message), std::move(failure_hint));
}

SaslLogin PasswordCredentials::login(const std::string& mechanism,
                                     decltype(SaslLogin::begin) begin) const {
  SaslLogin::Settings settings = {
      {"sasl.mechanisms", mechanism}, {"sasl.username", user}, {"sasl.password", password}};
  return {.mechanism = mechanism,
          .begin = std::move(begin),
          .prepare_rdkafka = [settings = std::move(settings)] { return settings; },
          .user = user};
}

Result<PasswordCredentials> password_credentials(const SaslConfig& config) {
  const Properties& properties = config.properties;
  PasswordCredentials credentials{config.option("username"), config.option("password")};
  if (credentials.user.empty() || credentials.password.empty()) {
    return properties.reject(jaas_key, fmt::format("{} needs a username and a password in {}",
                                                   config.mechanism, jaas_key));
  }
  if (lower_case(config.option("tokenauth")) == "true")
    return properties.reject(jaas_key, "delegation tokens (tokenauth) are not supported");
  return credentials;
}

}  // namespace topickeeper::kafka::auth

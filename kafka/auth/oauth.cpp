// SASL OAUTHBEARER (RFC 7628). No token is requested until the first exchange.

#include <algorithm>
#include <utility>

#include "base/encoding.h"
#include "base/lookup.h"
#include "base/text.h"
#include "kafka/auth/oauth_tokens.h"
#include "kafka/auth/sasl.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view token_url_key = "sasl.oauthbearer.token.endpoint.url";

using TokenSource = std::function<Result<std::string>(Instant deadline)>;

class BearerExchange final : public SaslExchange {
 public:
  explicit BearerExchange(const BearerToken& bearer)
      : message_(fmt::format("n,,\001auth=Bearer {}\001", bearer.token)) {
    for (const auto& [name, value] : bearer.extensions)
      *message_ += fmt::format("{}={}\001", name, value);
    *message_ += '\001';
  }

  Result<std::optional<std::string>> respond(std::string_view challenge) override {
    if (challenge.empty()) return std::exchange(message_, std::nullopt);
    // The broker refused the token. It reports why once we acknowledge its challenge.
    return "\001";
  }

  std::string failure_hint() const override { return "check the client id, secret and scope"; }

 private:
  std::optional<std::string> message_;
};

// These settings name Java classes. Only the classes whose behaviour we reproduce are accepted.
Result<void> check_oauth_handlers(const Properties& properties) {
  const std::initializer_list<std::pair<std::string_view, std::string_view>> supported{
      {"sasl.login.callback.handler.class", "*.OAuthBearerLoginCallbackHandler"},
      {"sasl.oauthbearer.jwt.retriever.class", "*.DefaultJwtRetriever"},
      {"sasl.oauthbearer.jwt.retriever.class", "*.ClientCredentialsJwtRetriever"},
      {"sasl.oauthbearer.jwt.retriever.class", "*.FileJwtRetriever"}};
  for (const auto& [key, glob] : supported) {
    const auto matches = [&, wanted = key](const auto& each) {
      return each.first == wanted && matches_glob(each.second, properties.get(wanted));
    };
    if (properties.has(key) && std::ranges::none_of(supported, matches)) {
      return properties.reject(key, fmt::format("this {} is not supported", key),
                               "use client credentials, or a file: URL that holds the token");
    }
  }
  return {};
}

Result<TokenSource> load_token_source(const Properties& properties, const LoginModule& login) {
  const std::string url = properties.get(token_url_key);
  if (url.starts_with("file:")) {
    const std::string path = url.substr(url.starts_with("file://") ? 7 : 5);
    return [path](Instant /*deadline*/) { return read_token_file(path); };
  }
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    return properties.reject(
        token_url_key,
        fmt::format("OAUTHBEARER needs an https, http or file URL in {}", token_url_key));
  }
  const auto setting = [&](std::string_view key, const std::string& option) {
    return properties.has(key) ? properties.get(key) : value_in(login.options, option).value_or("");
  };
  TokenEndpoint::Client client{
      .url = url,
      .id = setting("sasl.oauthbearer.client.credentials.client.id", "clientId"),
      .secret = setting("sasl.oauthbearer.client.credentials.client.secret", "clientSecret"),
      .scope = setting("sasl.oauthbearer.scope", "scope")};
  if (client.id.empty() || client.secret.empty()) {
    return properties.reject("sasl.jaas.config",
                             "OAUTHBEARER needs a clientId and a clientSecret in sasl.jaas.config");
  }
  if (lower_case(properties.get("sasl.oauthbearer.header.urlencode")) == "true") {
    client.id = url_encoded(client.id);
    client.secret = url_encoded(client.secret);
  }
  return [endpoint = std::make_shared<TokenEndpoint>(std::move(client))](Instant deadline) {
    return endpoint->token(deadline);
  };
}

}  // namespace

Result<SaslLogin> load_oauth(const SaslConfig& config) {
  const Properties& properties = config.properties;
  if (const auto checked = check_oauth_handlers(properties); !checked) return fail(checked.error());
  std::map<std::string, std::string> extensions;
  for (const auto& [option, value] : config.login_module.options) {
    constexpr std::string_view prefix = "extension_";
    if (option.starts_with(prefix)) {
      extensions[option.substr(prefix.size())] = value;
    } else if (option.starts_with("ssl.")) {
      return properties.reject("sasl.jaas.config",
                               "ssl options for the token endpoint are not supported",
                               "add its certificate authority to the system's roots");
    }
  }
  const auto source = load_token_source(properties, config.login_module);
  if (!source) return fail(source.error());
  const auto bearer = [next_token = *source, extensions](Instant deadline) {
    return next_token(deadline).map([&](const std::string& token) {
      return BearerToken{token, extensions};
    });
  };
  const auto begin = [bearer](Instant deadline) -> Result<std::unique_ptr<SaslExchange>> {
    const auto next = bearer(deadline);
    if (!next) return fail(next.error());
    return std::make_unique<BearerExchange>(*next);
  };
  return SaslLogin{.mechanism = config.mechanism, .begin = begin, .bearer = bearer};
}

}  // namespace topickeeper::kafka::auth

#include <algorithm>
#include <cctype>

#include "kafka/auth/oauth.h"

// The options of Strimzi's JaasClientOauthLoginCallbackHandler.
namespace topickeeper::kafka::auth {
namespace {

// As in Strimzi, the variable OAUTH_CLIENT_ID wins over the option oauth.client.id.
std::string strimzi_option(const SaslConfig& config, const std::string& name) {
  std::string variable = name;
  std::ranges::transform(variable, variable.begin(),
                         [](unsigned char c) { return c == '.' ? '_' : std::toupper(c); });
  std::string value = config.environment(variable);
  return value.empty() ? config.option(name) : value;
}

Result<TokenSource> strimzi_token_source(const SaslConfig& config) {
  const auto option = [&](const char* name) {
    return strimzi_option(config, std::string("oauth.") + name);
  };
  if (const std::string path = option("access.token.location"); !path.empty())
    return token_file_source(path);
  if (std::string token = option("access.token"); !token.empty())
    return [token = std::move(token)](const LoginRequest& /*request*/) { return token; };
  for (const char* other : {"refresh.token", "refresh.token.location", "password.grant.username",
                            "client.assertion", "client.assertion.location"}) {
    if (option(other).empty()) continue;
    return config.properties.reject(jaas_key, fmt::format("oauth.{} is not supported", other),
                                    "use client credentials, or oauth.access.token.location");
  }
  OauthClient client{option("token.endpoint.uri"), option("client.id"), option("client.secret"),
                     option("scope"), option("audience")};
  if (client.url.empty() || client.id.empty() || client.secret.empty()) {
    return config.properties.reject(jaas_key,
                                    "Strimzi's handler needs oauth.token.endpoint.uri, "
                                    "oauth.client.id and oauth.client.secret");
  }
  return token_endpoint_source(std::move(client), config, "oauth.");
}

}  // namespace

Result<SaslLogin> load_strimzi_oauth(const SaslConfig& config) {
  return strimzi_token_source(config).map([&](TokenSource source) {
    return bearer_login(std::move(source), options_under(config, "oauth.sasl.extension."));
  });
}

}  // namespace topickeeper::kafka::auth

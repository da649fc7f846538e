#include "kafka/auth/oauth.h"

#include <algorithm>
#include <array>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/lookup.h"
#include "base/net/http_client.h"
#include "base/result.h"
#include "base/text.h"
#include "base/text_decoding.h"
#include "kafka/auth/renewed.h"
#include "kafka/auth/tls.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view token_url_key = "sasl.oauthbearer.token.endpoint.url";
constexpr size_t token_size_limit = size_t{1} << 20;

bool is_bearer_token(std::string_view token) {
  return !token.empty() && std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
}

// Empty if the reply is not a JSON object or lacks the field.
std::string token_reply_field(const nlohmann::json& reply, const char* name) {
  const auto field = reply.find(name);
  if (field == reply.end()) return "";
  if (field->is_number()) return field->dump();
  return field->is_string() ? field->get<std::string>() : "";
}

// Only the codes of RFC 6749 are shown: any other text from the server may repeat the secret.
Error token_refusal(int status, const std::string& code) {
  constexpr std::array<std::string_view, 7> standard_codes{
      "invalid_request",        "invalid_client", "invalid_grant", "unauthorized_client",
      "unsupported_grant_type", "invalid_scope",  "access_denied"};
  const std::string cause = contains(standard_codes, code) ? fmt::format(" ({})", code) : "";
  if (status >= 500 || status == 408 || status == 429) {
    return {fmt::format("the token endpoint is unavailable: HTTP {}", status), "",
            ErrorCode::unavailable};
  }
  return {fmt::format("the token endpoint refused the request: HTTP {}{}", status, cause),
          "check the client id, the secret, the scope and the endpoint's URL",
          ErrorCode::unauthenticated};
}

Result<std::string> read_token_file(const std::string& path) {
  const auto text = read_text_file(path, token_size_limit);
  if (!text) return fail(ErrorCode::invalid_input, "{}", text.error().message);
  const std::string token(trim(*text));
  if (is_bearer_token(token)) return token;
  return fail(ErrorCode::invalid_input, "{} does not hold a token", path);
}

Result<Expiring<std::string>> request_token(const OauthClient& client, const std::string& ca_pem,
                                            Instant deadline) {
  std::string form = "grant_type=client_credentials";
  if (!client.scope.empty()) form += "&scope=" + url_encoded(client.scope);
  if (!client.audience.empty()) form += "&audience=" + url_encoded(client.audience);
  const auto response = send_http({
      .method = "POST",
      .url = client.url,
      .headers = {{"Accept", "application/json"},
                  {"Authorization", "Basic " + to_base64(client.id + ':' + client.secret)},
                  {"Content-Type", "application/x-www-form-urlencoded"}},
      .body = form,
      .timeout = std::chrono::ceil<Duration>(deadline - Clock::now()),
      .ca_pem = ca_pem,
      .response_limit = token_size_limit,
  });
  if (!response) {
    return fail(Error{.message = "cannot reach the token endpoint: " + response.error().message,
                      .code = response.error().code});
  }
  const auto reply = nlohmann::json::parse(response->body, nullptr, /*allow_exceptions=*/false);
  if (response->status / 100 != 2)
    return fail(token_refusal(response->status, token_reply_field(reply, "error")));
  const std::string token = token_reply_field(reply, "access_token");
  if (!is_bearer_token(token))
    return fail(ErrorCode::invalid_response, "the token endpoint's reply has no access_token");
  // A token of unknown lifetime is kept just long enough for connections that open together.
  const int64_t seconds = parse_integer(token_reply_field(reply, "expires_in")).value_or(10);
  return Expiring<std::string>{token,
                               std::chrono::seconds(std::clamp<int64_t>(seconds, 0, 86'400))};
}

class BearerExchange final : public SaslExchange {
 public:
  BearerExchange(const BearerToken& bearer, std::string hint)
      : message_(fmt::format("n,,\001auth=Bearer {}\001", bearer.token)), hint_(std::move(hint)) {
    for (const auto& [name, value] : bearer.extensions)
      *message_ += fmt::format("{}={}\001", name, value);
    *message_ += '\001';
  }

  Result<std::optional<std::string>> respond(std::string_view challenge) override {
    if (challenge.empty()) return std::exchange(message_, std::nullopt);
    // The broker refused the token. It reports why once we acknowledge its challenge.
    return "\001";
  }

  std::string failure_hint() const override { return hint_; }

 private:
  std::optional<std::string> message_;
  std::string hint_;
};

// The setting names a Java class. Only those whose behaviour we reproduce are accepted.
Result<void> check_jwt_retriever(const Properties& properties) {
  constexpr std::string_view key = "sasl.oauthbearer.jwt.retriever.class";
  for (const char* name :
       {".DefaultJwtRetriever", ".ClientCredentialsJwtRetriever", ".FileJwtRetriever"}) {
    if (!properties.has(key) || properties.get(key).ends_with(name)) return {};
  }
  return properties.reject(key, fmt::format("this {} is not supported", key),
                           "use client credentials, or a file: URL that holds the token");
}

Result<TokenSource> load_token_source(const SaslConfig& config) {
  const Properties& properties = config.properties;
  const std::string url = properties.get(token_url_key);
  if (url.starts_with("file:"))
    return token_file_source(url.substr(url.starts_with("file://") ? 7 : 5));
  if (!url.starts_with("https://") && !url.starts_with("http://")) {
    return properties.reject(
        token_url_key,
        fmt::format("OAUTHBEARER needs an https, http or file URL in {}", token_url_key));
  }
  const auto setting = [&](std::string_view key, const std::string& option) {
    return properties.has(key) ? properties.get(key) : config.option(option);
  };
  OauthClient client{
      .url = url,
      .id = setting("sasl.oauthbearer.client.credentials.client.id", "clientId"),
      .secret = setting("sasl.oauthbearer.client.credentials.client.secret", "clientSecret"),
      .scope = setting("sasl.oauthbearer.scope", "scope")};
  if (client.id.empty() || client.secret.empty())
    return properties.reject(jaas_key,
                             "OAUTHBEARER needs a clientId and a clientSecret in sasl.jaas.config");
  if (lower_case(properties.get("sasl.oauthbearer.header.urlencode")) == "true") {
    client.id = url_encoded(client.id);
    client.secret = url_encoded(client.secret);
  }
  return token_endpoint_source(std::move(client), config, "");
}

}  // namespace

SaslLogin bearer_login(TokenSource source, std::map<std::string, std::string> extensions,
                       const std::string& failure_hint) {
  const auto bearer = [source = std::move(source),
                       extensions = std::move(extensions)](const LoginRequest& request) {
    return source(request).map([&](const std::string& token) {
      return BearerToken{token, extensions};
    });
  };
  const auto begin =
      [bearer, failure_hint](const LoginRequest& request) -> Result<std::unique_ptr<SaslExchange>> {
    const auto next = bearer(request);
    if (!next) return fail(next.error());
    return std::make_unique<BearerExchange>(*next, failure_hint);
  };
  return {.mechanism = "OAUTHBEARER",
          .begin = begin,
          .prepare_rdkafka =
              [] {
                return SaslLogin::Settings{{"sasl.mechanisms", "OAUTHBEARER"}};
              },
          .bearer = bearer};
}

TokenSource token_file_source(std::string path) {
  return
      [path = std::move(path)](const LoginRequest& /*request*/) { return read_token_file(path); };
}

Result<TokenSource> token_endpoint_source(OauthClient client, const SaslConfig& config,
                                          std::string_view tls_prefix) {
  const Properties tls =
      config.properties.nested(jaas_key, config.login_module.options, tls_prefix);
  for (const auto& [option, entry] : tls.entries()) {
    if (!option.starts_with("ssl.") || option.starts_with("ssl.truststore.")) continue;
    if (option == "ssl.endpoint.identification.algorithm" && lower_case(tls.get(option)) == "https")
      continue;
    return tls.reject(option,
                      fmt::format("{} is not supported for the token endpoint", printable(option)),
                      "only the ssl options of a trust store are");
  }
  const auto roots = load_trust_store(tls);
  if (!roots) return fail(roots.error());
  return [client = std::move(client), ca_pem = certificates_as_pem(*roots),
          token = std::make_shared<Renewed<std::string>>()](const LoginRequest& request) {
    return token->get(request.deadline,
                      [&] { return request_token(client, ca_pem, request.deadline); });
  };
}

std::map<std::string, std::string> options_under(const SaslConfig& config,
                                                 std::string_view prefix) {
  std::map<std::string, std::string> found;
  for (const auto& [option, value] : config.login_module.options) {
    if (option.starts_with(prefix)) found[option.substr(prefix.size())] = value;
  }
  return found;
}

Result<SaslLogin> load_oauth(const SaslConfig& config) {
  if (const auto checked = check_jwt_retriever(config.properties); !checked)
    return fail(checked.error());
  return load_token_source(config).map([&](TokenSource source) {
    return bearer_login(std::move(source), options_under(config, "extension_"));
  });
}

}  // namespace topickeeper::kafka::auth

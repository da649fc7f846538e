// SASL OAUTHBEARER (RFC 7628). No token is requested until the first exchange.

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include <nlohmann/json.hpp>

#include "base/clock.h"
#include "base/encoding.h"
#include "base/lookup.h"
#include "base/net/http_client.h"
#include "base/os/files.h"
#include "base/result.h"
#include "base/text.h"
#include "kafka/auth/sasl.h"

namespace topickeeper::kafka::auth {
namespace {

constexpr std::string_view token_url_key = "sasl.oauthbearer.token.endpoint.url";
constexpr size_t token_size_limit = size_t{1} << 20;

using TokenSource = std::function<Result<std::string>(Instant deadline)>;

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
          "check the client id, the secret, the scope and sasl.oauthbearer.token.endpoint.url",
          ErrorCode::unauthenticated};
}

// Another program renews the token in this file, so callers read it again for each login.
Result<std::string> read_token_file(const std::string& path) {
  const auto text = read_file(path, token_size_limit);
  if (!text) return fail(ErrorCode::invalid_input, "{}", text.error().message);
  const std::string token(trim(*text));
  if (is_bearer_token(token)) return token;
  return fail(ErrorCode::invalid_input, "{} does not hold a token", path);
}

// Fetches access tokens with OAuth's client credentials grant. Thread-safe.
class TokenEndpoint {
 public:
  struct Client {
    std::string url{};
    std::string id{};
    std::string secret{};
    std::string scope{};
  };

  explicit TokenEndpoint(Client client) : client_(std::move(client)) {}

  // Renews the token at 80% of its lifetime. If that fails, the old one is used until it expires.
  Result<std::string> token(Instant deadline) {
    const std::unique_lock lock(mutex_, deadline);
    if (!lock) return fail(ErrorCode::timed_out, "timed out waiting for the token endpoint");
    if (Clock::now() < renew_at_) return token_;
    const auto renewed = renew(deadline);
    if (!renewed && Clock::now() >= expires_at_) return fail(renewed.error());
    return token_;
  }

 private:
  Result<void> renew(Instant deadline) {
    const Instant requested_at = Clock::now();
    const std::string scope = client_.scope.empty() ? "" : "&scope=" + url_encoded(client_.scope);
    const auto response = send_http({
        .method = "POST",
        .url = client_.url,
        .headers = {{"Accept", "application/json"},
                    {"Authorization", "Basic " + to_base64(client_.id + ':' + client_.secret)},
                    {"Content-Type", "application/x-www-form-urlencoded"}},
        .body = "grant_type=client_credentials" + scope,
        .timeout = std::chrono::ceil<Duration>(deadline - requested_at),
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
    const Duration lifetime = std::chrono::seconds(std::clamp<int64_t>(seconds, 0, 86'400));
    token_ = token;
    renew_at_ = requested_at + lifetime * 4 / 5;
    expires_at_ = requested_at + lifetime;
    return {};
  }

  Client client_;
  std::timed_mutex mutex_;
  std::string token_;
  Instant renew_at_ = Instant::min();
  Instant expires_at_ = Instant::min();
};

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

#include "kafka/auth/oauth_tokens.h"

#include <algorithm>
#include <array>

#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/lookup.h"
#include "base/net/http_client.h"
#include "base/os/files.h"
#include "base/text.h"

namespace topickeeper::kafka::auth {
namespace {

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
          "check the client id, the secret, the scope and sasl.oauthbearer.token.endpoint.url",
          ErrorCode::unauthenticated};
}

}  // namespace

Result<std::string> read_token_file(const std::string& path) {
  const auto text = read_file(path, token_size_limit);
  if (!text) return fail(ErrorCode::invalid_input, "{}", text.error().message);
  const std::string token(trim(*text));
  if (is_bearer_token(token)) return token;
  return fail(ErrorCode::invalid_input, "{} does not hold a token", path);
}

Result<std::string> TokenEndpoint::token(Instant deadline) {
  const std::unique_lock lock(mutex_, deadline);
  if (!lock) return fail(ErrorCode::timed_out, "timed out waiting for the token endpoint");
  if (Clock::now() < renew_at_) return token_;
  const auto renewed = renew(deadline);
  if (!renewed && Clock::now() >= expires_at_) return fail(renewed.error());
  return token_;
}

Result<void> TokenEndpoint::renew(Instant deadline) {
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
  if (response->status / 100 != 2) {
    return fail(token_refusal(response->status, token_reply_field(reply, "error")));
  }
  const std::string token = token_reply_field(reply, "access_token");
  if (!is_bearer_token(token)) {
    return fail(ErrorCode::invalid_response, "the token endpoint's reply has no access_token");
  }
  // A token of unknown lifetime is kept just long enough for connections that open together.
  const int64_t seconds = parse_integer(token_reply_field(reply, "expires_in")).value_or(10);
  const Duration lifetime = std::chrono::seconds(std::clamp<int64_t>(seconds, 0, 86'400));
  token_ = token;
  renew_at_ = requested_at + lifetime * 4 / 5;
  expires_at_ = requested_at + lifetime;
  return {};
}

}  // namespace topickeeper::kafka::auth

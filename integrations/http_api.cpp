#include "integrations/http_api.h"

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper::http_api {

std::string header(const HttpResponse& response, const std::string& name) {
  return value_in(response.headers, name).value_or("");
}

std::optional<int64_t> rate_limit_seconds(const HttpResponse& response) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto after = parse_integer(header(response, "retry-after"))) return after;
  const int64_t now = epoch_ms(std::chrono::system_clock::now()) / 1000;
  for (const std::string prefix : {"x-ratelimit-", "ratelimit-"}) {
    const auto reset = parse_integer(header(response, prefix + "reset"));
    if (reset && header(response, prefix + "remaining") == "0") return std::max(*reset, now) - now;
  }
  const bool mentions_limit = lower_case(response.body).find("rate limit") != std::string::npos;
  return response.status == 429 || mentions_limit ? std::optional<int64_t>(60) : std::nullopt;
}

ErrorCode code_for_status(int64_t status) {
  if (status == 401) return ErrorCode::unauthenticated;
  if (status == 403) return ErrorCode::unauthorized;
  if (status == 404) return ErrorCode::not_found;
  return status < 500 ? ErrorCode::rejected : ErrorCode::unavailable;
}

HttpHeaders github_headers(const std::string& token) {
  return {{"Authorization", "Bearer " + token},
          {"Accept", "application/vnd.github+json"},
          {"Content-Type", "application/json"},
          {"X-GitHub-Api-Version", "2022-11-28"}};
}

HttpHeaders gitlab_headers(const std::string& token) {
  return {{"PRIVATE-TOKEN", token}, {"Content-Type", "application/json"}};
}

std::string without_trailing_slash(const std::string& url) {
  return url.substr(0, url.find_last_not_of('/') + 1);
}

}  // namespace topickeeper::http_api

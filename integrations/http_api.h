#pragma once

#include <optional>
#include <string>

#include "base/net/http_client.h"

// What the clients of GitHub, GitLab and chat servers share.
namespace topickeeper::http_api {

// Empty if the response lacks it. `name` must be in lower case.
std::string header(const HttpResponse& response, const std::string& name);

// How long the server asks us to wait, if the response is about a rate limit.
std::optional<int64_t> rate_limit_seconds(const HttpResponse& response);

ErrorCode code_for_status(int64_t status);

HttpHeaders github_headers(const std::string& token);
HttpHeaders gitlab_headers(const std::string& token);

std::string without_trailing_slash(const std::string& url);

}  // namespace topickeeper::http_api

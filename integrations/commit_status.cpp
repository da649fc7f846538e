#include "integrations/commit_status.h"

#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/os/files.h"
#include "base/text.h"
#include "integrations/http_api.h"

namespace topickeeper {
namespace {

struct RepositoryAddress {
  std::string host{};
  std::string path{};  // "acme/topics"
};

// Reads "SCHEME://[USER@]HOST[:PORT]/PATH" and "[USER@]HOST:PATH". A local path gives nothing.
RepositoryAddress repository_address(std::string_view url) {
  url = url.substr(0, url.find_first_of("?#"));
  const size_t scheme = url.find("://");
  if (scheme != std::string_view::npos) url.remove_prefix(scheme + 3);
  const size_t end = url.find(scheme == std::string_view::npos ? ':' : '/');
  if (end == std::string_view::npos || end == 0 || url.starts_with('/')) return {};
  std::string_view host = url.substr(0, end);
  host.remove_prefix(host.rfind('@') + 1);
  std::string path = http_api::without_trailing_slash(std::string(url.substr(end + 1)));
  if (path.ends_with(".git")) path.resize(path.size() - 4);
  return {lower_case(host.substr(0, host.find(':'))), path};
}

std::string first_set(const Environment& environment, std::initializer_list<const char*> names,
                      std::string otherwise = "") {
  for (const char* name : names) {
    if (std::string value(trim(environment(name))); !value.empty()) return value;
  }
  return otherwise;
}

// GitHub rejects a description that has a character of four bytes.
std::string without_emoji(std::string text) {
  for (size_t at = 0; at < text.size(); ++at) {
    if (static_cast<unsigned char>(text[at]) >= 0xf0) text.replace(at, 4, "?");
  }
  return text;
}

}  // namespace

Result<CommitStatusApi> CommitStatusApi::find(const std::string& git_url,
                                              const Environment& environment, std::string context) {
  const auto [host, path] = repository_address(git_url);
  std::string url = first_set(environment, {"CI_API_V4_URL", "GITHUB_API_URL"});
  CommitStatusApi api;
  api.is_gitlab_ =
      url.empty() ? host == "gitlab.com" : !first_set(environment, {"CI_API_V4_URL"}).empty();
  if (url.empty() && host != "github.com" && host != "gitlab.com") {
    return fail(Error{"--commit-status cannot tell the API of this git server",
                      "set GITHUB_API_URL for GitHub, or CI_API_V4_URL for GitLab"});
  }
  if (url.empty()) url = api.is_gitlab_ ? "https://gitlab.com/api/v4" : "https://api.github.com";

  const std::string repository =
      api.is_gitlab_ ? first_set(environment, {"CI_PROJECT_ID", "CI_PROJECT_PATH"}, path)
                     : first_set(environment, {"GITHUB_REPOSITORY"}, path);
  if (repository.empty())
    return fail("--commit-status needs {} to name the repository",
                api.is_gitlab_ ? "CI_PROJECT_PATH" : "GITHUB_REPOSITORY");
  api.statuses_url_ =
      fmt::format("{}/{}/statuses/", http_api::without_trailing_slash(url),
                  api.is_gitlab_ ? "projects/" + url_encoded(repository) : "repos/" + repository);
  if (api.is_gitlab_) api.ca_file_ = environment("CI_SERVER_TLS_CA_FILE");
  api.context_ = std::move(context);
  api.token_ = api.is_gitlab_ ? first_set(environment, {"GITLAB_TOKEN"})
                              : first_set(environment, {"GITHUB_TOKEN", "GH_TOKEN"});
  api.token_file_ = environment("TOPICKEEPER_GIT_TOKEN_FILE");
  if (!api.token_.empty() || !api.token_file_.empty()) return api;
  return fail(Error{"--commit-status needs a token",
                    fmt::format("set {} or TOPICKEEPER_GIT_TOKEN_FILE",
                                api.is_gitlab_ ? "GITLAB_TOKEN" : "GITHUB_TOKEN")});
}

Result<HttpRequest> CommitStatusApi::request_for(const CommitStatus& status) const {
  // By CommitStatus::State. GitHub has no state for a commit that was neither applied nor failed.
  constexpr std::array github_states = {"pending", "success", "failure", "pending"};
  constexpr std::array gitlab_states = {"pending", "success", "failed", "canceled"};
  const nlohmann::json body = {
      {"state", (is_gitlab_ ? gitlab_states : github_states).at(static_cast<size_t>(status.state))},
      {is_gitlab_ ? "name" : "context", context_},
      {"description", without_emoji(status.description)}};
  return (token_.empty() ? read_secret_file(token_file_) : token_)
      .map([&](const std::string& token) {
        return HttpRequest{
            .method = "POST",
            .url = statuses_url_ + status.commit,
            .headers =
                is_gitlab_ ? http_api::gitlab_headers(token) : http_api::github_headers(token),
            .body = body.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace),
            .ca_file = ca_file_};
      });
}

}  // namespace topickeeper

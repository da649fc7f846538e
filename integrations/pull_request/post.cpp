#include "integrations/pull_request/post.h"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <nlohmann/json.hpp>

#include "base/encoding.h"
#include "base/os/files.h"
#include "base/text.h"
#include "integrations/http_api.h"
#include "integrations/pull_request/comment.h"

namespace topickeeper::review {
namespace {

using namespace http_api;

constexpr size_t gitlab_note_limit = 1'000'000;
constexpr size_t job_summary_limit = size_t{1} << 20;
constexpr size_t event_file_limit = size_t{32} << 20;

Result<PostResult> comment_on(const CommentThread& thread, const Review& review, size_t limit) {
  const CommentMarker marker{review.cluster, review.has_all_owners ? "*" : review.owners};
  const std::string hidden = marker.text();
  auto posted =
      upsert_comment(thread, marker, hidden + review_markdown(review, limit - hidden.size()));
  if (!posted) posted.error().message.insert(0, "cannot comment on " + thread.name + ": ");
  return posted;
}

std::string posted_message(PostResult posted, const CommentThread& thread) {
  if (posted == PostResult::created) return fmt::format("Commented on {}.", thread.name);
  if (posted == PostResult::updated) return fmt::format("Updated the comment on {}.", thread.name);
  return fmt::format("The comment on {} is up to date.", thread.name);
}

Result<std::string> write_job_summary(const Review& review, const Environment& environment,
                                      std::string_view reason) {
  const std::string path = environment("GITHUB_STEP_SUMMARY");
  if (path.empty()) return fail("cannot comment: {}, and GITHUB_STEP_SUMMARY is not set", reason);
  std::error_code missing;
  const size_t size = std::filesystem::file_size(path, missing);
  const size_t used = missing ? 0 : std::min(size, job_summary_limit - 1);
  std::ofstream summary(path, std::ios::app);
  summary << review_markdown(review, job_summary_limit - used - 1) << '\n' << std::flush;
  if (!summary) return fail("cannot write the job summary to {}", printable(path));
  return fmt::format("Wrote the plan to the job summary, since {}.", reason);
}

// Returns 0 if the workflow's event is not about a pull request.
Result<int64_t> pull_request_number(const Environment& environment) {
  const std::string path = environment("GITHUB_EVENT_PATH");
  if (path.empty()) return 0;
  const auto text = read_file(path, event_file_limit);
  if (!text) return fail(text.error());
  auto event = nlohmann::json::parse(*text, nullptr, false);
  if (!event.is_object()) return fail("GITHUB_EVENT_PATH does not name a JSON event");
  // GitHub reports a comment on a pull request as a comment on an issue.
  auto& subject = event[event["issue"].contains("pull_request") ? "issue" : "pull_request"];
  if (!subject.is_object() || !subject["number"].is_number_integer()) return 0;
  return subject["number"].get<int64_t>();
}

Result<std::string> post_to_github(const Review& review, const Environment& environment) {
  const auto number = pull_request_number(environment);
  if (!number) return fail(number.error());
  if (*number == 0) return write_job_summary(review, environment, "this run has no pull request");
  std::string token(trim(environment("GITHUB_TOKEN")));
  if (token.empty()) token = trim(environment("GH_TOKEN"));
  if (token.empty()) return write_job_summary(review, environment, "GITHUB_TOKEN is not set");
  const std::string api = without_trailing_slash(environment("GITHUB_API_URL"));
  const std::string repository = environment("GITHUB_REPOSITORY");
  if (api.empty() || repository.empty())
    return fail("cannot comment without GITHUB_API_URL and GITHUB_REPOSITORY");

  const std::string issues = fmt::format("{}/repos/{}/issues", api, repository);
  const CommentThread thread{.name = fmt::format("pull request {}", *number),
                             .api_url = api,
                             .comments_url = fmt::format("{}/{}/comments", issues, *number),
                             .edit_method = "PATCH",
                             .edit_url = issues + "/comments/",
                             .author_field = "user",
                             .token = token,
                             .headers = github_headers(token)};
  const auto posted = comment_on(thread, review, github_comment_limit);
  if (!posted) return fail(posted.error());
  if (*posted != PostResult::forbidden) return posted_message(*posted, thread);
  return write_job_summary(
      review, environment,
      "the token may not comment (it is a fork's, or lacks pull-requests: write)");
}

Result<std::string> post_to_gitlab(const Review& review, const Environment& environment) {
  const auto number = parse_integer(environment("CI_MERGE_REQUEST_IID"));
  if (!number) return "Did not comment, since this pipeline has no merge request.";
  const std::string project = environment("CI_MERGE_REQUEST_PROJECT_ID");
  if (project.empty()) return fail("cannot comment without CI_MERGE_REQUEST_PROJECT_ID");
  const std::string token(trim(environment("GITLAB_TOKEN")));
  const std::string hint = "set GITLAB_TOKEN to an access token with the api scope";
  if (token.empty()) {
    const std::string source = environment("CI_MERGE_REQUEST_SOURCE_PROJECT_ID");
    if (!source.empty() && source != project) return "Did not comment, since a fork has no token.";
    return fail(Error{"cannot comment: there is no token, and CI_JOB_TOKEN may not write", hint});
  }

  const std::string api = without_trailing_slash(environment("CI_API_V4_URL"));
  const std::string notes =
      fmt::format("{}/projects/{}/merge_requests/{}/notes", api, url_encoded(project), *number);
  const CommentThread thread{.name = fmt::format("merge request {}", *number),
                             .api_url = api,
                             .comments_url = notes,
                             .edit_method = "PUT",
                             .edit_url = notes + "/",
                             .author_field = "author",
                             .token = token,
                             .headers = gitlab_headers(token),
                             .ca_file = environment("CI_SERVER_TLS_CA_FILE")};
  const auto posted = comment_on(thread, review, gitlab_note_limit);
  if (!posted) return fail(posted.error());
  if (*posted != PostResult::forbidden) return posted_message(*posted, thread);
  return fail(Error{fmt::format("the token may not comment on {}", thread.name), hint});
}

}  // namespace
}  // namespace topickeeper::review

namespace topickeeper {

Result<std::string> post_review(const Review& review, const Environment& environment) {
  using namespace topickeeper::review;
  if (!environment("CI_API_V4_URL").empty()) return post_to_gitlab(review, environment);
  if (!environment("GITHUB_API_URL").empty() || !environment("GITHUB_STEP_SUMMARY").empty())
    return post_to_github(review, environment);
  return fail(Error{"--comment needs a GitHub Actions or GitLab CI job",
                    "neither GITHUB_API_URL nor CI_API_V4_URL is set; --output markdown prints "
                    "the same text"});
}

std::string path_in_github_checkout(std::string_view path, const Environment& environment) {
  namespace fs = std::filesystem;
  const std::string checkout = environment("GITHUB_WORKSPACE");
  if (checkout.empty()) return std::string(path);
  std::error_code ignored;
  const fs::path root = fs::weakly_canonical(fs::absolute(checkout, ignored), ignored);
  const fs::path relative =
      fs::weakly_canonical(fs::absolute(path, ignored), ignored).lexically_relative(root);
  return relative.empty() || *relative.begin() == ".." ? std::string(path) : relative.string();
}

}  // namespace topickeeper

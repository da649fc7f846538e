#include "integrations/pull_request/comment.h"

#include <algorithm>
#include <optional>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/backoff.h"
#include "base/encoding.h"
#include "base/json_limits.h"
#include "base/lookup.h"
#include "base/text.h"
#include "integrations/http_api.h"
#include "report/review/escape.h"

namespace topickeeper::review {
namespace {

using namespace http_api;
using Reply = nlohmann::json;

constexpr int max_comment_attempts = 3;
constexpr int max_comment_pages = 200;
constexpr int64_t max_rate_limit_seconds = 180;

struct Comment {
  int64_t id = 0;
  std::string body{};
};

const Reply& member(const Reply& object, const std::string& key) {
  static const Reply missing;
  return object.contains(key) ? object[key] : missing;
}

std::string text_member(const Reply& object, const std::string& key) {
  const Reply& value = member(object, key);
  return value.is_string() ? value.get<std::string>() : "";
}

Reply parsed(const HttpResponse& response) {
  if (!check_json_limits(response.body)) return Reply::value_t::discarded;
  return Reply::parse(response.body, nullptr, false);
}

// Reads `Link: <url>; rel="next"`, or else GitLab's X-Next-Page. The last page has neither.
std::optional<std::string> next_page(const HttpResponse& response, const std::string& first_page) {
  const std::string links = header(response, "link");
  for (const std::string_view link : split(links, '<')) {
    const size_t end = link.find('>');
    if (link.find("rel=\"next\"", end) != std::string_view::npos)
      return std::string(link.substr(0, end));
  }
  const auto number = parse_integer(header(response, "x-next-page"));
  if (!number) return std::nullopt;
  return fmt::format("{}&page={}", first_page, *number);
}

// "https://host:port/".
std::string origin_of(const std::string& url) {
  return lower_case(url.substr(0, url.find('/', url.find("://") + 3))) + "/";
}

class CommentClient {
 public:
  CommentClient(const CommentThread& thread, const CommentMarker& marker, const std::string& body)
      : thread_(thread), marker_(marker), body_(body) {}

  Result<PostResult> list_then_write() {
    const auto own_id = own_user_id();
    if (!own_id) return fail(own_id.error());
    const auto found = find_comment(*own_id);
    if (!found) return fail(found.error());
    const std::optional<Comment>& comment = *found;
    if (comment && trim(comment->body) == trim(body_)) return PostResult::unchanged;

    const std::string request = Reply{{"body", body_}}.dump();
    const auto response =
        comment ? call(thread_.edit_method, thread_.edit_url + std::to_string(comment->id), request)
                : call("POST", thread_.comments_url, request);
    if (!response) return fail(response.error());
    if (response->status == 403) return PostResult::forbidden;
    if (comment && response->status == 404) return fail("the comment was deleted meanwhile");
    if (response->status / 100 != 2) return fail(error_from(*response));
    return comment ? PostResult::updated : PostResult::created;
  }

 private:
  Result<HttpResponse> call(const std::string& method, const std::string& url,
                            const std::string& body = "") {
    for (int tries = 1;; ++tries) {
      auto response = send_http({.method = method,
                                 .url = url,
                                 .headers = thread_.headers,
                                 .body = body,
                                 .ca_file = thread_.ca_file});
      const auto asked = response ? rate_limit_seconds(*response) : std::nullopt;
      if (!asked) return response;
      const int64_t wait = std::max<int64_t>(*asked, 1);
      if (tries > max_comment_attempts || wait > seconds_left_) {
        return fail(Error{.message = fmt::format("rate limited for another {}s", wait),
                          .hint = "run the job again later",
                          .code = ErrorCode::rejected});
      }
      seconds_left_ -= wait;
      std::this_thread::sleep_for(std::chrono::seconds(wait));
    }
  }

  Error error_from(const HttpResponse& response) const {
    const Reply reply = parsed(response);
    std::string detail = text_member(reply, "message") + text_member(reply, "error");
    if (detail.find(thread_.token) != std::string::npos) detail.clear();
    const bool about_access =
        response.status == 401 || response.status == 403 || response.status == 404;
    return {.message = fmt::format("the server answered {}{}", response.status,
                                   detail.empty() ? "" : ": " + escape_line(detail, 200)),
            .hint = about_access ? "check that the token is valid and may see this project" : "",
            .code = code_for_status(response.status)};
  }

  // Null for the token of GitHub Actions or of a GitHub App, which are not allowed to read /user.
  Result<Reply> own_user_id() {
    const auto response = call("GET", thread_.api_url + "/user");
    if (!response) return fail(response.error());
    if (response->status == 403) return Reply();
    if (response->status != 200) return fail(error_from(*response));
    return member(parsed(*response), "id");
  }

  // Anyone can paste the marker, so the author is checked too.
  bool is_ours(const Reply& comment, const Reply& own_id) const {
    const Reply& author = member(comment, thread_.author_field);
    const bool by_us =
        own_id.is_null() ? text_member(author, "type") == "Bot" : member(author, "id") == own_id;
    return by_us && member(comment, "system") != true && member(comment, "id").is_number_integer();
  }

  Result<std::optional<Comment>> find_comment(const Reply& own_id) {
    const std::string first_page = thread_.comments_url + "?per_page=100";
    std::string url = first_page;
    std::optional<Comment> fallback;
    for (int page = 0; page < max_comment_pages; ++page) {
      const auto response = call("GET", url);
      if (!response) return fail(response.error());
      if (response->status != 200) return fail(error_from(*response));
      const Reply comments = parsed(*response);
      if (!comments.is_array()) return fail("the server's answer is not a list of comments");
      for (const Reply& comment : comments) {
        if (!is_ours(comment, own_id)) continue;
        Comment found{comment["id"].get<int64_t>(), text_member(comment, "body")};
        const CommentMarker::Match match = marker_.match(found.body);
        if (match == CommentMarker::Match::own) return found;
        if (match == CommentMarker::Match::unclaimed && !fallback) fallback = std::move(found);
      }
      const auto next = next_page(*response, first_page);
      if (!next || next->empty()) return fallback;
      url = *next;
      if (origin_of(url) != origin_of(thread_.api_url)) {
        return fail(Error{.message = "the next page of comments is on another server, which must "
                                     "not get the token",
                          .code = ErrorCode::invalid_response});
      }
    }
    return fail(ErrorCode::invalid_response, "the list of comments does not end");
  }

  const CommentThread& thread_;
  const CommentMarker& marker_;
  const std::string& body_;
  int64_t seconds_left_ = max_rate_limit_seconds;
};

}  // namespace

std::string CommentMarker::text() const {
  const std::string line = fmt::format("<!-- topickeeper:{} -->\n", url_encoded(cluster));
  return owners.empty() ? line : line + fmt::format("<!-- owner:{} -->\n", url_encoded(owners));
}

CommentMarker::Match CommentMarker::match(std::string body) const {
  std::erase(body, '\r');  // which editing a comment in a browser adds
  const std::string unowned = CommentMarker{cluster}.text();
  if (!body.starts_with(trim(unowned))) return Match::none;
  if (!body.starts_with(unowned + "<!-- owner:"))
    return owners.empty() ? Match::own : Match::unclaimed;
  // A run whose settings do not load cannot tell that they have owners.
  return body.starts_with(CommentMarker{cluster, owners.empty() ? "*" : owners}.text())
             ? Match::own
             : Match::none;
}

Result<PostResult> upsert_comment(const CommentThread& thread, const CommentMarker& marker,
                                  const std::string& body) {
  CommentClient client(thread, marker, body);
  Backoff backoff(std::chrono::seconds(1), std::chrono::seconds(2));
  // Each attempt lists the comments again, because a write may have succeeded without a response.
  for (int tries = 1;; ++tries) {
    auto posted = client.list_then_write();
    if (posted || !posted.error().is_retriable() || tries == max_comment_attempts) return posted;
    std::this_thread::sleep_for(backoff.next_delay());
  }
}

}  // namespace topickeeper::review

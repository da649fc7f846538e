#include "integrations/pull_request/comment.h"

#include <algorithm>
#include <optional>
#include <thread>

#include <nlohmann/json.hpp>

#include "base/backoff.h"
#include "base/text.h"
#include "report/review/escape.h"

namespace topickeeper::review {
namespace {

using Reply = nlohmann::json;

constexpr int most_tries = 3;
constexpr int most_pages = 200;
constexpr int64_t most_seconds_rate_limited = 180;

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

Reply parsed(const HttpResponse& response) { return Reply::parse(response.body, nullptr, false); }

std::string header(const HttpResponse& response, const std::string& name) {
  const auto found = response.headers.find(name);
  return found == response.headers.end() ? "" : found->second;
}

// Nothing if the response is not about a rate limit.
std::optional<int64_t> seconds_to_wait(const HttpResponse& response) {
  if (response.status != 403 && response.status != 429) return std::nullopt;
  if (const auto after = parse_integer(header(response, "retry-after"))) return after;
  const int64_t now = epoch_ms(std::chrono::system_clock::now()) / 1000;
  for (const std::string prefix : {"x-ratelimit-", "ratelimit-"}) {
    const auto reset = parse_integer(header(response, prefix + "reset"));
    if (reset && header(response, prefix + "remaining") == "0") return std::max(*reset, now) - now;
  }
  const bool says_so = lower_case(response.body).find("rate limit") != std::string::npos;
  return response.status == 429 || says_so ? std::optional<int64_t>(60) : std::nullopt;
}

// From `<url>; rel="next", <url>; rel="last"`. Empty on the last page.
std::string next_page(const HttpResponse& response, const std::string& first_page) {
  const std::string links = header(response, "link");
  for (const std::string_view link : split(links, '<')) {
    const size_t end = link.find('>');
    if (link.find("rel=\"next\"", end) != std::string_view::npos) {
      return std::string(link.substr(0, end));
    }
  }
  const auto number = parse_integer(header(response, "x-next-page"));
  return number ? fmt::format("{}&page={}", first_page, *number) : "";
}

// "https://host:port/".
std::string origin_of(const std::string& url) {
  return lower_case(url.substr(0, url.find('/', url.find("://") + 3))) + "/";
}

class CommentKeeper {
 public:
  CommentKeeper(const Thread& thread, const std::string& marker, const std::string& body)
      : thread_(thread), marker_(marker), body_(body) {}

  Result<Posted> list_then_write() {
    const auto own_id = token_holder();
    if (!own_id) return fail(own_id.error());
    const auto found = find_comment(*own_id);
    if (!found) return fail(found.error());
    const std::optional<Comment>& comment = *found;
    if (comment && trim(comment->body) == trim(body_)) return Posted::unchanged;

    const std::string request = Reply{{"body", body_}}.dump();
    const auto response =
        comment ? call(thread_.edit_method, thread_.edit_url + std::to_string(comment->id), request)
                : call("POST", thread_.comments_url, request);
    if (!response) return fail(response.error());
    if (response->status == 403) return Posted::forbidden;
    if (comment && response->status == 404) return fail("the comment was deleted meanwhile");
    if (response->status / 100 != 2) return fail(rejection(*response));
    return comment ? Posted::updated : Posted::created;
  }

 private:
  Result<HttpResponse> call(const std::string& method, const std::string& url,
                            const std::string& body = "") {
    for (int tries = 1;; ++tries) {
      auto response =
          send_http({.method = method, .url = url, .headers = thread_.headers, .body = body});
      const auto asked = response ? seconds_to_wait(*response) : std::nullopt;
      if (!asked) return response;
      const int64_t wait = std::max<int64_t>(*asked, 1);
      if (tries > most_tries || wait > seconds_left_) {
        return fail(Error{.message = fmt::format("rate limited for another {}s", wait),
                          .hint = "run the job again later",
                          .code = ErrorCode::rejected});
      }
      seconds_left_ -= wait;
      std::this_thread::sleep_for(std::chrono::seconds(wait));
    }
  }

  Error rejection(const HttpResponse& response) const {
    const Reply reply = parsed(response);
    std::string said = text_member(reply, "message") + text_member(reply, "error");
    if (said.find(thread_.token) != std::string::npos) said.clear();
    const bool about_rights =
        response.status == 401 || response.status == 403 || response.status == 404;
    return {.message = fmt::format("the server answered {}{}", response.status,
                                   said.empty() ? "" : ": " + inert_line(said, 200)),
            .hint = about_rights ? "check that the token is valid and may see this project" : "",
            .code = response.status < 500 ? ErrorCode::rejected : ErrorCode::unknown};
  }

  // Null for the token of Actions or of a GitHub App, which may not ask who it is.
  Result<Reply> token_holder() {
    const auto response = call("GET", thread_.api_url + "/user");
    if (!response) return fail(response.error());
    if (response->status == 403) return Reply();
    if (response->status != 200) return fail(rejection(*response));
    return member(parsed(*response), "id");
  }

  // Anyone can paste the marker, so the author counts too.
  bool is_ours(const Reply& comment, const Reply& own_id) const {
    const Reply& author = member(comment, thread_.author_field);
    const bool by_us =
        own_id.is_null() ? text_member(author, "type") == "Bot" : member(author, "id") == own_id;
    return by_us && member(comment, "system") != true &&
           member(comment, "id").is_number_integer() &&
           text_member(comment, "body").starts_with(marker_);
  }

  Result<std::optional<Comment>> find_comment(const Reply& own_id) {
    const std::string first_page = thread_.comments_url + "?per_page=100";
    std::string url = first_page;
    for (int page = 0; page < most_pages; ++page) {
      const auto response = call("GET", url);
      if (!response) return fail(response.error());
      if (response->status != 200) return fail(rejection(*response));
      const Reply comments = parsed(*response);
      if (!comments.is_array()) return fail("the server's answer is not a list of comments");
      for (const Reply& comment : comments) {
        if (!is_ours(comment, own_id)) continue;
        return Comment{comment["id"].get<int64_t>(), text_member(comment, "body")};
      }
      url = next_page(*response, first_page);
      if (url.empty()) return std::nullopt;
      if (origin_of(url) != origin_of(thread_.api_url)) {
        return fail(Error{.message = "the next page of comments is on another server, which must "
                                     "not get the token",
                          .code = ErrorCode::rejected});
      }
    }
    return fail(Error{.message = "the list of comments does not end", .code = ErrorCode::rejected});
  }

  const Thread& thread_;
  const std::string& marker_;
  const std::string& body_;
  int64_t seconds_left_ = most_seconds_rate_limited;
};

}  // namespace

Result<Posted> keep_comment(const Thread& thread, const std::string& marker,
                            const std::string& body) {
  CommentKeeper keeper(thread, marker, body);
  Backoff backoff(std::chrono::seconds(1), std::chrono::seconds(2));
  // Each try lists afresh, since a write whose answer was lost may have been made.
  for (int tries = 1;; ++tries) {
    auto posted = keeper.list_then_write();
    if (posted || !posted.error().is_retriable() || tries == most_tries) return posted;
    std::this_thread::sleep_for(backoff.next_delay());
  }
}

}  // namespace topickeeper::review

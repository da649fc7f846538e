#include "reconciler/source/remote.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/environment.h"
#include "base/lookup.h"
#include "base/net/url.h"
#include "base/os/files.h"
#include "base/replace.h"
#include "base/text.h"

namespace topickeeper::source {
namespace {

constexpr std::string_view allowed_protocols = "https:http:ssh:git:file";

Result<std::string> authorization_from(const std::string& token_file) {
  const auto token = read_secret_file(token_file);
  if (!token) return fail(token.error());
  std::string user = process_variable("TOPICKEEPER_GIT_USERNAME");
  if (user.empty()) user = "x-access-token";
  return "Authorization: Basic " + to_base64(fmt::format("{}:{}", user, *token));
}

// Appends to the git settings that the user's environment already has.
void add_git_config(EnvironmentChanges& environment, const std::string& key, std::string value) {
  auto& count = environment["GIT_CONFIG_COUNT"];
  const int64_t index =
      parse_integer(count.value_or(process_variable("GIT_CONFIG_COUNT"))).value_or(0);
  environment[fmt::format("GIT_CONFIG_KEY_{}", index)] = key;
  environment[fmt::format("GIT_CONFIG_VALUE_{}", index)] = std::move(value);
  count = std::to_string(index + 1);
}

void remove_query(std::string& text, std::string query) {
  constexpr size_t min_token_bytes = 4;
  replace_each(text, query, "");
  // Git may have decoded it, or cut it short.
  for (size_t at = 0; (at = text.find_first_of("?#", at)) != std::string::npos;)
    text.erase(at, text.find_first_of("' ", at) - at);
  // A server's message may quote a value without the rest of the query.
  std::ranges::replace(query, '#', '&');
  for (const std::string_view part : split(std::string_view(query).substr(1), '&')) {
    const std::string_view value = part.substr(part.find('=') + 1);
    if (value.size() >= min_token_bytes) replace_each(text, value, "***");
  }
}

}  // namespace

Result<Remote> Remote::parse(std::string url) {
  const size_t colon = url.find_first_of(":/[");
  const std::string_view after = std::string_view(url).substr(std::min(colon, url.size()));
  const std::string scheme = after.starts_with("://") ? url.substr(0, colon) : "";
  const bool has_control = std::ranges::any_of(url, [](unsigned char c) { return c < ' '; });
  if (url.starts_with('-') || has_control || after.starts_with("::") ||
      (!scheme.empty() && !contains(split(allowed_protocols, ':'), scheme))) {
    return fail("the git URL must be an HTTPS or SSH address, or a local path");
  }
  Remote remote;
  remote.display_url_ = url;
  if (!scheme.empty() && scheme != "file") {
    const size_t start = colon + 3;
    // The last "@", since a password may hold a slash that nobody escaped.
    const size_t at = url.rfind('@');
    if (at != std::string::npos) {
      remote.user_info_ = url.substr(start, at - start);
      remote.display_url_.erase(start, at + 1 - start);
    }
    if (remote.user_info_.find_first_of("/?#") != std::string::npos)
      return fail(
          "in the git URL, percent-encode '/', '?' and '#' in a password, and '@' in a path");
    if (scheme.starts_with("http"))
      remote.http_origin_ =
          remote.display_url_.substr(0, remote.display_url_.find_first_of("/?#", start)) + "/";
  }
  // In "user:password@host:path" git takes the user for a host, but our message must not show it.
  if (const size_t at = url.rfind('@'); after.starts_with(':') && scheme.empty() &&
                                        at != std::string::npos && colon < at &&
                                        url.find(':', at) != std::string::npos) {
    remote.user_info_ = url.substr(0, at);
    remote.display_url_.erase(0, at + 1);
  }
  if (const size_t query = remote.display_url_.find_first_of("?#"); query != std::string::npos) {
    remote.query_ = remote.display_url_.substr(query);
    remote.display_url_.erase(query);
  }
  remote.url_ = std::move(url);
  return remote;
}

Result<EnvironmentChanges> Remote::environment() const {
  EnvironmentChanges environment = {{"GIT_ALLOW_PROTOCOL", std::string(allowed_protocols)}};
  add_git_config(environment, fmt::format("remote.{}.url", name), url_);
  add_git_config(environment, "core.hooksPath", "/dev/null");
  add_git_config(environment, "gc.auto", "0");
  add_git_config(environment, "maintenance.auto", "false");
  add_git_config(environment, "http.followRedirects", "false");
  if (http_origin_.empty()) return environment;

  // Git would follow a redirect to any origin, and send the token there.
  // It uses the setting with the longest URL, so this overrides the user's setting for the host.
  add_git_config(environment, fmt::format("http.{}.followRedirects", display_url_ + query_),
                 "false");
  const std::string token_file = process_variable("TOPICKEEPER_GIT_TOKEN_FILE");
  if (token_file.empty()) return environment;
  auto header = authorization_from(token_file);
  if (!header) return fail(header.error());
  add_git_config(environment, fmt::format("http.{}.extraHeader", http_origin_), std::move(*header));
  return environment;
}

Result<Remote> Remote::redirected_to(const std::string& location) const {
  // git's url.insteadOf may have put an HTTP address in the place of ours.
  if (http_origin_.empty()) return fail("it redirects, and --git is not an HTTP address");
  const auto from = parse_url(display_url_);
  const auto to = parse_url(location, display_url_ + "/info/refs");
  if (!from || !to) return fail("it redirects to an address that is not valid");
  // Git adds this to the repository's URL.
  std::string target = to->path + to->query;
  const size_t added = target.rfind("/info/refs");
  if (added == std::string::npos) {
    return fail("it redirects to {}, which is not a repository; check the URL and the token",
                printable(to->origin() + to->path));
  }
  target.erase(added);
  const size_t query = std::min(target.find('?'), target.size());
  if (to->origin() != from->origin()) {
    return fail(
        "it redirects to another origin, which gets no credentials from us; if you trust it, use "
        "--git {}",
        printable(to->origin() + target.substr(0, query)));
  }
  Remote moved = *this;
  moved.display_url_ = http_origin_ + target.substr(0, query).erase(0, 1);
  moved.query_ = target.substr(query);
  moved.url_ = moved.display_url_ + moved.query_;
  if (!user_info_.empty()) moved.url_.insert(moved.url_.find("://") + 3, user_info_ + "@");
  return moved;
}

std::string Remote::redact(std::string text) const {
  if (!query_.empty()) remove_query(text, query_);
  if (user_info_.empty()) return text;
  replace_each(text, user_info_ + "@", "");
  const size_t colon = user_info_.find(':');
  if (colon != std::string::npos) {
    replace_each(text, user_info_.substr(0, colon) + "@", "");
    replace_each(text, user_info_.substr(colon + 1), "***");
  }
  return text;
}

}  // namespace topickeeper::source

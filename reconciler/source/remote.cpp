#include "reconciler/source/remote.h"

#include <algorithm>

#include "base/encoding.h"
#include "base/environment.h"
#include "base/lookup.h"
#include "base/os/files.h"
#include "base/text.h"

namespace topickeeper::source {
namespace {

constexpr size_t max_token_bytes = 16384;
constexpr std::string_view allowed_protocols = "https:http:ssh:git:file";

Result<std::string> authorization_from(const std::string& token_file) {
  const auto token = read_file(token_file, max_token_bytes);
  if (!token) return fail(token.error());
  if (trim(*token).empty()) return fail("the token file {} is empty", token_file);
  std::string user = process_variable("TOPICKEEPER_GIT_USERNAME");
  if (user.empty()) user = "x-access-token";
  return "Authorization: Basic " + to_base64(fmt::format("{}:{}", user, trim(*token)));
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

void replace_each(std::string& text, std::string_view part, std::string_view with) {
  if (part.empty()) return;
  for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + with.size()))
    text.replace(at, part.size(), with);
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

  // Git uses the setting with the longest URL, so this overrides the user's setting for the host.
  add_git_config(environment, fmt::format("http.{}.followRedirects", display_url_ + query_),
                 "false");
  const std::string token_file = process_variable("TOPICKEEPER_GIT_TOKEN_FILE");
  if (token_file.empty()) return environment;
  auto header = authorization_from(token_file);
  if (!header) return fail(header.error());
  add_git_config(environment, fmt::format("http.{}.extraHeader", http_origin_), std::move(*header));
  return environment;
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

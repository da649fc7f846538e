#pragma once

#include <optional>
#include <string>

namespace topickeeper {

// A URL as libcurl reads it, without its user, password and fragment.
struct Url {
  std::string scheme{};
  std::string host{};  // in lower case; an IPv6 address keeps its brackets
  std::string port{};  // empty if it is the scheme's default
  std::string path{};
  std::string query{};  // with its "?", or empty

  // "https://host:8443". Equal for two URLs only if the scheme, host and port are.
  std::string origin() const { return scheme + "://" + host + (port.empty() ? "" : ":" + port); }
};

// With a `base`, the text may be relative to it. Returns nothing if either is malformed.
std::optional<Url> parse_url(const std::string& text, const std::string& base = "");

}  // namespace topickeeper

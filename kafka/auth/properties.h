#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/environment.h"
#include "base/result.h"

namespace topickeeper::kafka::auth {

// A Java .properties file. Errors give the line but never its text, which may be secret.
class Properties {
 public:
  struct Entry {
    std::string value;
    int line = 0;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  // The text is in any encoding that `decode_text` reads. Values come out as UTF-8.
  static Result<Properties> parse(std::string path, std::string_view text);
  static Result<Properties> read(const std::string& path);

  // Replaces each "${PROVIDER:...}" in the values, for the providers that config.providers names.
  Result<void> resolve_providers(const Environment& environment);

  // The `options` that start with `prefix`, without it, as if each stood on the line of `key`.
  Properties nested(std::string_view key, const std::map<std::string, std::string>& options,
                    std::string_view prefix) const;

  // The entries that start with `prefix`, without it, and the config providers.
  Properties under_prefix(std::string_view prefix, std::span<const std::string_view> except) const;

  // The files that providers have read.
  const std::vector<std::string>& provider_files() const { return provider_files_; }

  const Entries& entries() const { return entries_; }

  // The value, trimmed as Kafka's clients trim it. Empty if the key is not set.
  std::string get(std::string_view key) const;
  bool has(std::string_view key) const { return !get(key).empty(); }

  // Fails with "client.properties:3: MESSAGE", where 3 is the line of `key`, if it is set.
  tl::unexpected<Error> reject(std::string_view key, std::string_view message,
                               std::string hint = {}) const;

 private:
  std::string path_;
  Entries entries_;
  std::vector<std::string> provider_files_;
};

bool is_security_property(std::string_view key);

// Fails on a security setting that would otherwise be ignored. Other settings, such as a
// producer's, are left alone, since one file often serves many programs.
Result<void> check_known_properties(const Properties& properties);
std::vector<std::string> stray_property_warnings(const Properties& properties);

// Reads a client.properties file, and resolves its config providers.
Result<Properties> read_client_properties(const std::string& path, const Environment& environment);

}  // namespace topickeeper::kafka::auth

#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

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

  // The text is UTF-8, or else ISO-8859-1. Values come out as UTF-8.
  static Result<Properties> parse(std::string path, std::string_view text);
  static Result<Properties> read(const std::string& path);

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
};

// Fails on a security setting that would otherwise be ignored. Other settings, such as a
// producer's, are left alone, since one file often serves many programs.
Result<void> check_known_properties(const Properties& properties);

}  // namespace topickeeper::kafka::auth

#pragma once

#include <string>

#include "base/os/process.h"

namespace topickeeper::source {

// A repository's address, and the credentials that go with it.
class Remote {
 public:
  // The name under which `environment` makes it known to git.
  static constexpr const char* name = "topickeeper-source";

  // Refuses an address that git would take for an option or a command.
  static Result<Remote> parse(std::string url);

  // Without credentials, and without a query or fragment, which may hold a token.
  const std::string& shown() const { return shown_; }

  // Tells git the address and the token, which so stay off our command lines. Reads the token's
  // file each time, since it may be rotated.
  Result<EnvironmentChanges> environment() const;

  // Git's text, without what `shown` leaves out.
  std::string redact(std::string text) const;

 private:
  std::string url_;
  std::string shown_;
  std::string user_info_;    // "user:password", or a token alone
  std::string query_;        // from the first "?" or "#"
  std::string http_origin_;  // "https://host:port/"; empty for other transports
};

}  // namespace topickeeper::source

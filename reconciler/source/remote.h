#pragma once

#include <string>

#include "base/os/process.h"

namespace topickeeper::source {

class Remote {
 public:
  // The name of the git remote that `environment` defines.
  static constexpr const char* name = "topickeeper-source";

  // Refuses an address that git would take for an option or a command.
  static Result<Remote> parse(std::string url);

  // Without credentials, and without a query or fragment, which may hold a token.
  const std::string& display_url() const { return display_url_; }

  // Passes the address and the token to git, so that they are not on any command line. The token's
  // file is read each time, since the token may be rotated.
  Result<EnvironmentChanges> environment() const;

  // The remote that an HTTP redirect of git's first request leads to. Fails if that is on another
  // origin, which must not get our credentials, or is not a repository.
  Result<Remote> redirected_to(const std::string& location) const;

  // Removes from git's output whatever `display_url` leaves out.
  std::string redact(std::string text) const;

 private:
  std::string url_;
  std::string display_url_;
  std::string user_info_;    // "user:password", or a token alone
  std::string query_;        // from the first "?" or "#"
  std::string http_origin_;  // "https://host:port/"; empty for other transports
};

}  // namespace topickeeper::source

#pragma once

#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper::kafka::auth {

// Another program renews the token in this file, so callers read it again for each login.
Result<std::string> read_token_file(const std::string& path);

// Fetches access tokens with OAuth's client credentials grant. Thread-safe.
class TokenEndpoint {
 public:
  struct Client {
    std::string url{};
    std::string id{};
    std::string secret{};
    std::string scope{};
  };

  explicit TokenEndpoint(Client client) : client_(std::move(client)) {}

  // Renews the token at 80% of its lifetime. If that fails, the old one is used until it expires.
  Result<std::string> token(Instant deadline);

 private:
  Result<void> renew(Instant deadline);

  Client client_;
  std::timed_mutex mutex_;
  std::string token_;
  Instant renew_at_ = Instant::min();
  Instant expires_at_ = Instant::min();
};

}  // namespace topickeeper::kafka::auth

#pragma once

#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/result.h"

namespace topickeeper::kafka::auth {

// A file that something else keeps fresh, so it is read each time.
Result<std::string> read_token_file(const std::string& path);

// Access tokens by OAuth's client credentials grant. Thread-safe.
class TokenEndpoint {
 public:
  struct Client {
    std::string url{};
    std::string id{};
    std::string secret{};
    std::string scope{};
  };

  explicit TokenEndpoint(Client client) : client_(std::move(client)) {}

  // Renews the token at 80% of its lifetime. If that fails, the old one serves until it expires.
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

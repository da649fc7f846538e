#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/result.h"

namespace topickeeper {

// The client's side of one SASL login.
class SaslExchange {
 public:
  virtual ~SaslExchange() = default;

  // Returns the next message for the server, or nothing once the login is complete. The first
  // `challenge` is empty.
  virtual Result<std::optional<std::string>> respond(std::string_view challenge) = 0;

  // Whether the server has something to say to the message that `respond` returned last.
  virtual bool expects_challenge() const { return true; }

  virtual std::string failure_hint() const { return "check the user name and password"; }
};

}  // namespace topickeeper

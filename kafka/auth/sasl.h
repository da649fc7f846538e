#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kafka/auth/properties.h"
#include "kafka/auth/security.h"

namespace topickeeper::kafka::auth {

// Starts one exchange for each connection. Thread-safe.
using SaslStarter = std::function<Result<std::unique_ptr<SaslExchange>>(Instant deadline)>;

using BearerSource = std::function<Result<BearerToken>(Instant deadline)>;

struct SaslLogin {
  std::string mechanism{};
  SaslStarter begin{};
  std::string user{};     // empty with a token
  BearerSource bearer{};  // empty with a password
};

Result<SaslLogin> load_sasl(const Properties& properties);

}  // namespace topickeeper::kafka::auth

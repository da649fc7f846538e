#pragma once

#include <memory>
#include <string>

#include "kafka/auth/security.h"

namespace topickeeper::kafka::auth {

// SCRAM-SHA-256 or SCRAM-SHA-512. It completes only once the broker has proved that it too knows
// the password.
Result<std::unique_ptr<SaslExchange>> begin_scram(const std::string& mechanism,
                                                  const std::string& user,
                                                  const std::string& password);

}  // namespace topickeeper::kafka::auth

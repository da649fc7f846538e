#pragma once

#include "kafka/auth/jaas.h"
#include "kafka/auth/sasl.h"

namespace topickeeper::kafka::auth {

// SASL OAUTHBEARER. No token is asked for until the first exchange.
Result<SaslLogin> load_oauth(const Properties& properties, const LoginModule& login);

}  // namespace topickeeper::kafka::auth

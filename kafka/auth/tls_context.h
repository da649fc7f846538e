#pragma once

#include "base/net/openssl.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

// Applies the ssl.* properties, and loads the stores that they name.
Result<TlsContext> load_tls_context(const Properties& properties);

}  // namespace topickeeper::kafka::auth

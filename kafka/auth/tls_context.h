#pragma once

#include <openssl/ssl.h>

#include "base/net/openssl.h"
#include "kafka/auth/properties.h"

namespace topickeeper::kafka::auth {

// What the ssl.* properties say, ready for any number of connections on any threads.
struct TlsContext {
  Owned<SSL_CTX, SSL_CTX_free> openssl{};
  bool checks_host_name = true;
};

Result<TlsContext> load_tls_context(const Properties& properties);

}  // namespace topickeeper::kafka::auth

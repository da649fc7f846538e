#pragma once

#include <memory>
#include <string>

#include "kafka/auth/tcp.h"
#include "kafka/auth/tls_context.h"

namespace topickeeper::kafka::auth {

// Shakes hands and verifies that the peer is `host`. In TLS 1.3 a broker judges our certificate
// only afterwards, so its refusal is the error of the first read or write.
Result<std::unique_ptr<Socket>> start_tls(std::unique_ptr<TcpSocket> tcp, const TlsContext& context,
                                          const std::string& host, Instant deadline);

}  // namespace topickeeper::kafka::auth

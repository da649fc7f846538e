#pragma once

#include "base/net/tcp_socket.h"

namespace topickeeper::kafka {

// Words the failure of a connection to a broker, with a hint about client.properties.
Error explain_socket_error(const SocketError& error);

}  // namespace topickeeper::kafka

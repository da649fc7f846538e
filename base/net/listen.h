#pragma once

#include <string>
#include <vector>

#include <sys/socket.h>

#include "base/os/file_descriptor.h"
#include "base/result.h"

namespace topickeeper {

// The IP addresses that a server for `host` listens on. "::" stands for all of IPv6 and IPv4.
Result<std::vector<std::string>> listen_addresses(const std::string& host);

struct ListeningSockets {
  std::vector<FileDescriptor> sockets{};
  int port = 0;
};

// Listens on one port at each address. Port 0 picks a free one. An address that this machine lacks,
// as when IPv6 is off, is left out unless that leaves none.
Result<ListeningSockets> listen_on(const std::vector<std::string>& addresses, int port,
                                   int (*open_socket)(int, int, int) = ::socket);

}  // namespace topickeeper

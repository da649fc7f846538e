#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace topickeeper {

struct HostPort {
  std::string host{};  // a name or an IP address, without brackets
  int port = 0;
};

// Splits HOST:PORT or [IPV6]:PORT. Returns nothing if the port is not from 0 to 65535, or is
// missing and has no default. The host is not checked, and may be empty.
std::optional<HostPort> parse_host_port(std::string_view text,
                                        std::optional<int> default_port = std::nullopt);

// HOST:PORT or [IPV6]:PORT, with control characters escaped.
std::string to_string(const HostPort& address);

}  // namespace topickeeper

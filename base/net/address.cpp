#include "base/net/address.h"

#include <cstdint>

#include <fmt/core.h>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

std::optional<HostPort> parse_host_port(std::string_view text, std::optional<int> default_port) {
  const size_t colon = text.ends_with(']') ? std::string_view::npos : text.rfind(':');
  std::optional<int64_t> port = default_port;
  if (colon != std::string_view::npos) port = parse_integer(text.substr(colon + 1));
  if (!port || *port < 0 || *port > UINT16_MAX) return std::nullopt;
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return HostPort{std::string(host), static_cast<int>(*port)};
}

std::string to_string(const HostPort& address) {
  const std::string host = printable(address.host);
  return fmt::format("{}:{}", contains(host, ':') ? "[" + host + "]" : host, address.port);
}

}  // namespace topickeeper

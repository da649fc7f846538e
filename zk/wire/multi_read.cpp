
#include <algorithm>

#include "zk/wire/connection.h"

namespace topickeeper::zk::wire {
namespace {

// The server builds each reply in memory, and drops a request that exceeds its packet limit.
constexpr size_t nodes_per_request = 500;
constexpr size_t requests_in_flight = 4;

Encoder multi_read_request(const Connection& connection, std::span<const std::string> paths) {
  Encoder body;
  for (const std::string& path : paths) {
    body.int32(static_cast<int32_t>(Opcode::get_data)).boolean(false).int32(-1);
    body.text(connection.absolute(path)).boolean(false);
  }
  return body.int32(no_op).boolean(true).int32(-1);
}

}  // namespace

std::optional<std::vector<Node>> multi_read(const ConnectOptions& options, const HostPort& server,
                                            std::span<const std::string> paths) {
  const auto opened = Connection::open(server, options, {});
  if (!opened) return std::nullopt;
  Connection& connection = **opened;
  const auto synced = connection.call(Opcode::sync, Encoder().text("/"));
  if (!synced || synced->status != Status::ok) return std::nullopt;
  std::vector<Node> nodes(paths.size());
  size_t sent = 0;
  for (size_t received = 0; received < paths.size();) {
    while (sent < paths.size() && sent - received < nodes_per_request * requests_in_flight) {
      const auto batch = paths.subspan(sent, std::min(nodes_per_request, paths.size() - sent));
      if (!connection.send(Opcode::multi_read, multi_read_request(connection, batch)))
        return std::nullopt;
      sent += batch.size();
    }
    const auto reply = connection.receive();
    if (!reply || reply->status != Status::ok) return std::nullopt;
    const size_t count = std::min(nodes_per_request, paths.size() - received);
    if (!decode_nodes(reply->body, std::span(nodes).subspan(received, count))) return std::nullopt;
    received += count;
  }
  return nodes;
}

}  // namespace topickeeper::zk::wire

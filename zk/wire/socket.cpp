#include "zk/wire/socket.h"

#include <cstdint>

#include "zk/wire/codec.h"

namespace topickeeper::zk::wire {
namespace {

// The server does not limit its replies.
constexpr size_t max_message_size = size_t{256} << 20;

Error from_socket_error(const SocketError& error) { return {error.detail, "", error.code}; }

}  // namespace

Result<void> Socket::connect(const HostPort& server, Duration timeout) {
  auto connected = TcpSocket::connect(server, Clock::now() + timeout, stop_);
  if (!connected) return fail(from_socket_error(connected.error()));
  tcp_ = std::move(*connected);
  return {};
}

Result<void> Socket::send(std::string_view message, Instant deadline) {
  return tcp_->write(Encoder().text(message).bytes(), deadline).map_error(from_socket_error);
}

Result<std::optional<std::string>> Socket::receive(Instant deadline) {
  while (true) {
    auto bytes = tcp_->read(message_size_.value_or(sizeof(int32_t)), deadline);
    if (!bytes && bytes.error().code == ErrorCode::timed_out) return std::nullopt;
    if (!bytes) return fail(from_socket_error(bytes.error()));
    if (std::exchange(message_size_, std::nullopt)) return std::move(*bytes);
    message_size_ = static_cast<uint32_t>(Decoder(*bytes).int32());
    if (*message_size_ > max_message_size) {
      return fail("the reply is too large, or is not ZooKeeper's");
    }
  }
}

}  // namespace topickeeper::zk::wire

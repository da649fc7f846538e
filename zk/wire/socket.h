#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>

#include "base/net/tcp_socket.h"

namespace topickeeper::zk::wire {

// Carries ZooKeeper's messages, each of which starts with its length. A stop ends any wait.
class Socket {
 public:
  explicit Socket(std::stop_token stop) : stop_(std::move(stop)) {}

  // Must succeed before any other call.
  Result<void> connect(const HostPort& server, Duration timeout);

  Result<void> send(std::string_view message, Instant deadline);

  // Returns nothing if no whole message has arrived by the deadline. It may then be called again.
  Result<std::optional<std::string>> receive(Instant deadline);

 private:
  std::stop_token stop_;
  std::optional<TcpSocket> tcp_;
  std::optional<size_t> message_size_;  // set between reading a length and reading its message
};

}  // namespace topickeeper::zk::wire

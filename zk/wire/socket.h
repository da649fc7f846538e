#pragma once

#include <optional>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "base/os/wake_signal.h"
#include "zk/address.h"

namespace topickeeper::zk::wire {

// A TCP connection that carries messages, each after its length. A stop ends any wait at once.
class Socket {
 public:
  explicit Socket(const std::stop_token& stop) : on_stop_(stop, Ring{&stopped_}) {}

  // Each of the host's addresses gets `patience`.
  Result<void> connect(const Server& server, Duration patience);

  Result<void> send(std::string_view message, Instant deadline);

  // None if no whole message has come by the deadline.
  Result<std::optional<std::string>> receive(Instant deadline);

 private:
  struct Ring {
    const WakeSignal* bell;
    void operator()() const { bell->notify(); }
  };

  // False at the deadline.
  Result<bool> wait_until_ready(short events, Instant deadline) const;

  FileDescriptor socket_;
  std::string received_;
  size_t consumed_ = 0;  // of `received_`
  WakeSignal stopped_;
  std::stop_callback<Ring> on_stop_;
};

}  // namespace topickeeper::zk::wire

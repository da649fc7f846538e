#pragma once

#include <list>
#include <mutex>
#include <stop_token>
#include <thread>

#include "base/clock.h"
#include "base/os/file_descriptor.h"

namespace topickeeper {

// Keeps slow clients from starving the others. libmicrohttpd only times out a connection that is
// idle, and turns new clients away when it is full. This class shuts a socket down at a fixed
// deadline, or when it is the oldest of too many. Safe to use from several threads.
class ConnectionLimits {
 public:
  using Id = const void*;

  void opened(Id id, int socket);
  void headers_received(Id id);
  void closed(Id id);

 private:
  struct OpenConnection {
    Id id;
    FileDescriptor socket;  // a duplicate, so that its number cannot be reused while we hold it
    Instant deadline;
  };

  void enforce_deadlines(const std::stop_token& stop);

  std::mutex mutex_;
  std::list<OpenConnection> connections_;  // oldest first
  std::jthread thread_{[this](const std::stop_token& stop) { enforce_deadlines(stop); }};
};

}  // namespace topickeeper

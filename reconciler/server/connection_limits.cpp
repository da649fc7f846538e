#include "reconciler/server/connection_limits.h"

#include <algorithm>
#include <condition_variable>

#include <fcntl.h>
#include <sys/socket.h>

namespace topickeeper {
namespace {

constexpr size_t max_connections = 64;
constexpr Duration headers_timeout = std::chrono::seconds(5);
constexpr Duration body_and_reply_timeout = std::chrono::seconds(10);

}  // namespace

void ConnectionLimits::opened(Id id, int socket) {
  FileDescriptor duplicate(fcntl(socket, F_DUPFD_CLOEXEC, 0));
  if (!duplicate.is_open()) {
    shutdown(socket, SHUT_RDWR);
    return;
  }
  const std::scoped_lock lock(mutex_);
  if (connections_.size() == max_connections) {
    shutdown(connections_.front().socket.get(), SHUT_RDWR);
    connections_.pop_front();
  }
  connections_.push_back({id, std::move(duplicate), Clock::now() + headers_timeout});
}

void ConnectionLimits::headers_received(Id id) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(connections_, id, &OpenConnection::id);
  if (found != connections_.end()) found->deadline = Clock::now() + body_and_reply_timeout;
}

void ConnectionLimits::closed(Id id) {
  const std::scoped_lock lock(mutex_);
  connections_.remove_if([&](const OpenConnection& connection) { return connection.id == id; });
}

void ConnectionLimits::enforce_deadlines(const std::stop_token& stop) {
  std::condition_variable_any timer;
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const Instant now = Clock::now();
    // A connection that opens during the wait has a later deadline, so it need not end the wait.
    Instant next = now + headers_timeout;
    for (const OpenConnection& connection : connections_) {
      if (connection.deadline <= now) {
        shutdown(connection.socket.get(), SHUT_RDWR);
      } else {
        next = std::min(next, connection.deadline);
      }
    }
    timer.wait_until(lock, stop, next, [] { return false; });
  }
}

}  // namespace topickeeper

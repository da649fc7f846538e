#include "reconciler/server/limited_stream.h"

#include <algorithm>

#include <poll.h>
#include <sys/socket.h>

namespace topickeeper {

void LimitedStream::allow(size_t bytes, std::chrono::seconds time) {
  bytes_left_ = bytes;
  deadline_ = std::chrono::steady_clock::now() + time;
}

void LimitedStream::linger() {
  shutdown(socket_, SHUT_WR);
  while (wait_for(POLLIN) && recv(socket_, buffer_.data(), buffer_.size(), 0) > 0) {
  }
}

bool LimitedStream::is_readable() const { return !unread_.empty() || wait_for(POLLIN); }

bool LimitedStream::is_writable() const { return wait_for(POLLOUT); }

ssize_t LimitedStream::read(char* into, size_t size) {
  if (bytes_left_ == 0 || !is_readable()) return -1;
  if (unread_.empty()) {
    const ssize_t received = recv(socket_, buffer_.data(), buffer_.size(), 0);
    if (received <= 0) return received;
    unread_ = {buffer_.data(), static_cast<size_t>(received)};
  }
  const size_t copied = unread_.copy(into, std::min(size, bytes_left_));
  unread_.remove_prefix(copied);
  bytes_left_ -= copied;
  return static_cast<ssize_t>(copied);
}

ssize_t LimitedStream::write(const char* from, size_t size) {
  for (size_t written = 0; written < size;) {
    if (!is_writable()) return -1;
    const ssize_t sent = send(socket_, from + written, size - written, MSG_NOSIGNAL);
    if (sent < 0) return -1;
    written += static_cast<size_t>(sent);
  }
  return static_cast<ssize_t>(size);
}

bool LimitedStream::wait_for(short event) const {
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  pollfd watched{.fd = socket_, .events = event};
  return left.count() > 0 && poll(&watched, 1, static_cast<int>(left.count())) > 0;
}

}  // namespace topickeeper

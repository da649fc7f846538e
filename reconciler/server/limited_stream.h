#pragma once

#include <array>
#include <chrono>
#include <string>
#include <string_view>

#include <httplib.h>

namespace topickeeper {

// A non-blocking socket that fails once a deadline has passed or too much has been read.
class LimitedStream : public httplib::Stream {
 public:
  explicit LimitedStream(int socket) : socket_(socket) {}

  // Replaces both limits, counting from now.
  void allow(size_t bytes, std::chrono::seconds time);

  // Ends the reply and discards the rest of the request: to close with input unread would reset
  // the connection before the client has seen the reply.
  void linger();

  bool is_readable() const override;
  bool is_writable() const override;
  ssize_t read(char* into, size_t size) override;
  ssize_t write(const char* from, size_t size) override;
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  int socket() const override { return socket_; }

 private:
  bool wait_for(short event) const;

  int socket_;
  size_t bytes_left_ = 0;
  std::chrono::steady_clock::time_point deadline_;
  std::array<char, 8192> buffer_{};
  std::string_view unread_;
};

}  // namespace topickeeper

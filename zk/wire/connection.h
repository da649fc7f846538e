#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "base/net/tcp_socket.h"
#include "zk/types.h"
#include "zk/wire/codec.h"
#include "zk/wire/replies.h"

// A read-only ZooKeeper client, for the requests that the C client lacks.
namespace topickeeper::zk::wire {

struct Reply {
  Status status = Status::ok;
  std::string body{};
};

// One session with one server. It cannot be used after an error. A stop ends any wait. Not
// thread-safe.
class Connection {
 public:
  static Result<std::unique_ptr<Connection>> open(const HostPort& server,
                                                  const ConnectOptions& options,
                                                  const std::stop_token& stop);

  Connection(const ConnectOptions& options, TcpSocket socket)
      : chroot_(options.address.chroot),
        current_credentials_(options.credentials),
        socket_(std::move(socket)) {}
  ~Connection();

  // The path to put in a request.
  std::string absolute(const std::string& path) const { return chroot_ + path; }

  // Replies come in the order of the requests, so several may be sent before any is received.
  Result<void> send(Opcode opcode, const Encoder& body);
  Result<Reply> receive();
  Result<Reply> call(Opcode opcode, const Encoder& body);

  // Waits for a watch to fire, and keeps the session alive meanwhile. The path is without the
  // chroot. Fails once the credentials have been rotated, so that the caller connects again.
  Result<std::string> next_changed_path();

 private:
  Result<void> handshake(const std::string& host, Duration connect_timeout);
  Result<void> log_in(const std::string& host);
  Result<void> send_as(int32_t xid, Opcode opcode, const Encoder& body);
  Result<void> receive_message();
  Result<void> write_frame(std::string_view message, Instant deadline);
  Result<std::optional<std::string>> read_frame(Instant deadline);

  std::string chroot_;
  decltype(ConnectOptions::credentials) current_credentials_;
  std::shared_ptr<const Credentials> credentials_ = current_credentials_();
  TcpSocket socket_;
  std::optional<size_t> frame_size_;  // set between reading a length and reading its message
  Duration session_timeout_{};        // 0 until there is a session
  Instant last_sent_{};
  Instant last_received_{};
  uint32_t requests_ = 0;
  std::deque<Reply> replies_;
  std::deque<std::string> changed_paths_;
};

// Syncs, then reads the nodes with multiRead, which is many times faster than one request per node.
// Returns nothing if the server is older than 3.6 or if anything fails. The caller then falls back
// to single reads.
std::optional<std::vector<Node>> multi_read(const ConnectOptions& options, const HostPort& server,
                                            std::span<const std::string> paths);

}  // namespace topickeeper::zk::wire

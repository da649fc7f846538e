#pragma once

#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "base/net/address.h"
#include "base/result.h"

namespace topickeeper {

struct TlsContext;

// The caller words the message for users, since only it knows which settings would help.
struct SocketError {
  enum class Cause {
    other,
    closed_by_peer,
    not_tls,
    wrong_host_name,  // `detail` is the name that the peer's certificate lacks
    untrusted_certificate,
    client_certificate_missing,
    client_certificate_refused,
  };

  Cause cause = Cause::other;
  std::string detail{};
  ErrorCode code = ErrorCode::unavailable;  // `timed_out` if the deadline passed
};

template <typename T>
using SocketResult = tl::expected<T, SocketError>;

// A client's TCP connection, with optional TLS. No call waits beyond its deadline. Not thread-safe.
class TcpSocket {
 public:
  // Tries each of the host's addresses in turn. Once the name is resolved, `stop` ends any wait of
  // this call or a later one.
  static SocketResult<TcpSocket> connect(const HostPort& address, Instant deadline,
                                         const std::stop_token& stop = {});

  TcpSocket(TcpSocket&& other) noexcept;
  TcpSocket& operator=(TcpSocket&& other) noexcept;
  ~TcpSocket();

  // Makes the handshake, and verifies that the peer is `host`. A TLS 1.3 server checks our
  // certificate only after the handshake, so its refusal is the error of the first read.
  SocketResult<void> start_tls(const TlsContext& context, const std::string& host,
                               Instant deadline);

  SocketResult<void> write(std::string_view bytes, Instant deadline);

  // Returns exactly `size` bytes. A read that timed out may be repeated with the same
  // size, and loses nothing. After any other error the socket must not be used again.
  SocketResult<std::string> read(size_t size, Instant deadline);

 private:
  struct Impl;  // keeps Asio, which is slow to compile, out of this header

  explicit TcpSocket(std::unique_ptr<Impl> impl);

  std::unique_ptr<Impl> impl_;
};

}  // namespace topickeeper

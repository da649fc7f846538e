#include "base/net/tcp_socket.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <future>
#include <optional>
#include <thread>
#include <utility>

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <asio/ssl/error.hpp>
#include <asio/ssl/stream.hpp>
#include <asio/write.hpp>
#include <netdb.h>
#include <poll.h>

#include "base/net/openssl.h"
#include "base/os/wake_signal.h"
#include "base/text.h"

namespace topickeeper {
namespace {

using asio::ip::tcp;
using Cause = SocketError::Cause;
using AddressList = std::shared_ptr<const addrinfo>;

tl::unexpected<SocketError> socket_failure(SocketError error) {
  return tl::unexpected(std::move(error));
}

SocketResult<AddressList> resolve_now(const HostPort& address, int flags = 0) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV | flags, .ai_socktype = SOCK_STREAM};
  const std::string port = std::to_string(address.port);
  addrinfo* found = nullptr;
  const int code = ::getaddrinfo(address.host.c_str(), port.c_str(), &wanted, &found);
  if (code == 0) return AddressList(found, ::freeaddrinfo);
  return socket_failure(
      {.detail = fmt::format("cannot resolve the host name: {}", ::gai_strerror(code))});
}

// Neither getaddrinfo nor Asio's resolver can be interrupted, so a name is looked up on a thread
// that can be left behind.
SocketResult<AddressList> resolve_by(const HostPort& address, Instant deadline) {
  if (auto numeric = resolve_now(address, AI_NUMERICHOST)) return numeric;
  std::packaged_task<SocketResult<AddressList>()> task([=] { return resolve_now(address); });
  auto answer = task.get_future();
  std::thread(std::move(task)).detach();
  if (answer.wait_until(deadline) == std::future_status::ready) return answer.get();
  return socket_failure(
      {.detail = "timed out resolving the host name", .code = ErrorCode::timed_out});
}

// All sockets share one context, because each context costs three file descriptors. It is never
// run: every call is synchronous. It is never destroyed, so it outlives every socket.
asio::io_context& shared_io_context() {
  static auto* const context = new asio::io_context();
  return *context;
}

bool is_disconnect(const asio::error_code& error) {
  return error == asio::error::eof || error == asio::ssl::error::stream_truncated ||
         error == asio::error::connection_reset || error == asio::error::broken_pipe;
}

SocketError describe_tcp_error(const asio::error_code& error) {
  if (error == asio::error::would_block) return {Cause::other, "timed out", ErrorCode::timed_out};
  if (error == asio::error::eof || error == asio::ssl::error::stream_truncated)
    return {Cause::closed_by_peer, "the server closed the connection"};
  return {Cause::other, error.message()};
}

}  // namespace

// Asio's synchronous calls have no timeout, so this adds one. They fail with `would_block` at the
// deadline, and with `operation_aborted` after a stop.
class DeadlineSocket : public tcp::socket {
 public:
  explicit DeadlineSocket(const std::stop_token& stop)
      : tcp::socket(shared_io_context()),
        stop_(stop),
        stopped_(stop.stop_possible() ? std::make_unique<WakeSignal>() : nullptr),
        on_stop_(stop, Notify{stopped_.get()}) {}

  Instant deadline{};
  bool has_received = false;
  bool ignores_disconnect_on_write = false;

  asio::error_code connect_to(const addrinfo& address) {
    asio::error_code error;
    open(address.ai_family == AF_INET6 ? tcp::v6() : tcp::v4(), error);
    if (!error) non_blocking(true, error);
    if (!error) set_option(tcp::no_delay(true), error);
    if (!error) set_option(keep_alive(true), error);
    if (error) return error;
    // Asio's own connect() blocks even on a non-blocking socket.
    if (::connect(native_handle(), address.ai_addr, address.ai_addrlen) != 0 &&
        errno != EINPROGRESS) {
      return {errno, asio::system_category()};
    }
    if (!wait_for(POLLOUT, error)) return error;
    int code = 0;
    socklen_t size = sizeof code;
    ::getsockopt(native_handle(), SOL_SOCKET, SO_ERROR, &code, &size);
    return {code, asio::system_category()};
  }

  size_t read_some(const auto& buffers, asio::error_code& error) {
    // Waiting first notices a stop even while data keeps arriving.
    size_t size = 0;
    while (wait_for(POLLIN, error)) {
      size = tcp::socket::read_some(buffers, error);
      if (error != asio::error::would_block) break;
    }
    has_received = has_received || size > 0;
    return size;
  }

  size_t write_some(const auto& buffers, asio::error_code& error) {
    size_t size = 0;
    do {
      size = tcp::socket::write_some(buffers, error);
    } while (error == asio::error::would_block && wait_for(POLLOUT, error));
    if (!ignores_disconnect_on_write || !is_disconnect(error)) return size;
    error.clear();
    return asio::buffer_size(buffers);
  }

 private:
  struct Notify {
    const WakeSignal* signal;
    void operator()() const { signal->notify(); }
  };

  // Returns false, and sets `error`, if the socket did not become ready.
  bool wait_for(short event, asio::error_code& error) {
    std::array<pollfd, 2> watched = {
        {{native_handle(), event, 0}, {stopped_ ? stopped_->descriptor() : -1, POLLIN, 0}}};
    do {
      const auto left = std::chrono::ceil<Duration>(deadline - Clock::now()).count();
      const auto timeout_ms = static_cast<int>(std::clamp<int64_t>(left, 0, 60'000));
      const int ready = ::poll(watched.data(), watched.size(), timeout_ms);
      if (stop_.stop_requested()) {
        error = asio::error::operation_aborted;
        return false;
      }
      if (ready > 0) return true;
    } while (Clock::now() < deadline);
    error = asio::error::would_block;
    return false;
  }

  std::stop_token stop_;
  std::unique_ptr<WakeSignal> stopped_;
  std::stop_callback<Notify> on_stop_;
};

struct TcpSocket::Impl {
  explicit Impl(const std::stop_token& stop) : socket(stop) {}

  DeadlineSocket socket;
  std::optional<asio::ssl::stream<DeadlineSocket&>> tls;
  std::string tls_host;
  bool certificate_requested = false;
  bool handshake_accepted = false;  // known only once the server has sent data
  std::string partial_read;

  SocketError describe(const asio::error_code& error) {
    if (error.category() == asio::error::get_ssl_category())
      return describe_tls_error(static_cast<unsigned>(error.value()));
    // Over TLS, `eof` is an orderly shutdown and not a refusal.
    if (tls && !handshake_accepted && is_disconnect(error) && error != asio::error::eof) {
      // A server that is restarting disconnects in the same way, so these are retriable.
      if (!socket.has_received) return {Cause::not_tls, "it hung up on the handshake"};
      if (certificate_requested) return {client_certificate_cause()};
    }
    return describe_tcp_error(error);
  }

  SocketError describe_tls_error(unsigned long error) {
    constexpr ErrorCode permanent = ErrorCode::unauthenticated;
    const std::string reason = take_openssl_reason(error);
    if (handshake_accepted) return {Cause::other, "TLS failed: " + reason};
    const long verified = SSL_get_verify_result(tls->native_handle());
    if (verified == X509_V_ERR_HOSTNAME_MISMATCH || verified == X509_V_ERR_IP_ADDRESS_MISMATCH)
      return {Cause::wrong_host_name, printable(tls_host), permanent};
    if (verified != X509_V_OK)
      return {Cause::untrusted_certificate, X509_verify_cert_error_string(verified), permanent};
    if (ERR_GET_REASON(error) == SSL_R_WRONG_VERSION_NUMBER)
      return {Cause::not_tls, "it answered in plain", permanent};
    const bool is_alert = ERR_GET_REASON(error) >= SSL_AD_REASON_OFFSET;
    if (is_alert && certificate_requested) return {client_certificate_cause(), reason, permanent};
    return {Cause::other, "the TLS handshake failed: " + reason,
            is_alert ? permanent : ErrorCode::unavailable};
  }

  Cause client_certificate_cause() {
    return SSL_get_certificate(tls->native_handle()) ? Cause::client_certificate_refused
                                                     : Cause::client_certificate_missing;
  }
};

TcpSocket::TcpSocket(std::unique_ptr<Impl> impl) : impl_(std::move(impl)) {}
TcpSocket::TcpSocket(TcpSocket&& other) noexcept = default;
TcpSocket& TcpSocket::operator=(TcpSocket&& other) noexcept = default;
TcpSocket::~TcpSocket() = default;

SocketResult<TcpSocket> TcpSocket::connect(const HostPort& address, Instant deadline,
                                           const std::stop_token& stop) {
  const auto addresses = resolve_by(address, deadline);
  if (!addresses) return socket_failure(addresses.error());
  asio::error_code error;
  for (const addrinfo* next = addresses->get(); next; next = next->ai_next) {
    auto impl = std::make_unique<Impl>(stop);
    // An address that never answers must leave time for the rest.
    const Instant now = Clock::now();
    impl->socket.deadline = next->ai_next ? now + (deadline - now) / 2 : deadline;
    error = impl->socket.connect_to(*next);
    if (!error) return TcpSocket(std::move(impl));
  }
  return socket_failure(describe_tcp_error(error));
}

SocketResult<void> TcpSocket::start_tls(const TlsContext& context, const std::string& host,
                                        Instant deadline) {
  auto connection = new_tls_connection(context, host);
  if (!connection) return socket_failure({.detail = connection.error().message});
  SSL* ssl = connection->release();
  impl_->tls.emplace(impl_->socket, ssl);  // takes ownership
  impl_->tls_host = host;
  const auto note_certificate_request = [](SSL* /*ssl*/, void* impl) {
    static_cast<Impl*>(impl)->certificate_requested = true;
    return 1;
  };
  SSL_set_cert_cb(ssl, note_certificate_request, impl_.get());

  // A server that refuses us sends an alert and disconnects. Carry on to the read that finds it.
  impl_->socket.ignores_disconnect_on_write = true;
  impl_->socket.deadline = deadline;
  asio::error_code error;
  impl_->tls->handshake(asio::ssl::stream_base::client, error);
  if (error) return socket_failure(impl_->describe(error));
  return {};
}

SocketResult<void> TcpSocket::write(std::string_view bytes, Instant deadline) {
  impl_->socket.deadline = deadline;
  asio::error_code error;
  if (impl_->tls) {
    asio::write(*impl_->tls, asio::buffer(bytes), error);
  } else {
    asio::write(impl_->socket, asio::buffer(bytes), error);
  }
  if (error) return socket_failure(impl_->describe(error));
  return {};
}

SocketResult<std::string> TcpSocket::read(size_t size, Instant deadline) {
  impl_->socket.deadline = deadline;
  // Memory grows with the bytes that arrive, and not with the size that the peer announced.
  std::string& bytes = impl_->partial_read;
  std::array<char, 65536> chunk;
  while (bytes.size() < size) {
    const auto buffer = asio::buffer(chunk, size - bytes.size());
    asio::error_code error;
    const size_t got =
        impl_->tls ? impl_->tls->read_some(buffer, error) : impl_->socket.read_some(buffer, error);
    if (error) return socket_failure(impl_->describe(error));
    bytes.append(chunk.data(), got);
    impl_->handshake_accepted = true;
    impl_->socket.ignores_disconnect_on_write = false;
  }
  return std::exchange(bytes, {});
}

}  // namespace topickeeper

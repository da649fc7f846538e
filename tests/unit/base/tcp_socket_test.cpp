#include "base/net/tcp_socket.h"

#include <thread>

#include <gtest/gtest.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "base/net/openssl.h"
#include "base/os/file_descriptor.h"

namespace topickeeper {
namespace {

// A listener on the loopback address, on a port that the system picks.
class TcpSocketTest : public testing::Test {
 protected:
  void SetUp() override {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    ASSERT_EQ(::bind(listener_.get(), reinterpret_cast<sockaddr*>(&address), size), 0);
    ASSERT_EQ(::listen(listener_.get(), 1), 0);
    ASSERT_EQ(::getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&address), &size), 0);
    port_ = ntohs(address.sin_port);
  }

  static Instant soon() { return Clock::now() + Duration(20); }
  static Instant much_later() { return Clock::now() + std::chrono::seconds(30); }

  TcpSocket connect(const std::stop_token& stop = {}) {
    auto socket = TcpSocket::connect({"127.0.0.1", port_}, much_later(), stop).value();
    peer_ = FileDescriptor(::accept(listener_.get(), nullptr, nullptr));
    return socket;
  }

  void peer_sends(std::string_view bytes) {
    ASSERT_EQ(::send(peer_.get(), bytes.data(), bytes.size(), 0), std::ssize(bytes));
  }

  static SocketResult<void> start_tls(TcpSocket& socket, Instant deadline) {
    TlsContext context;
    context.openssl.reset(SSL_CTX_new(TLS_client_method()));
    return socket.start_tls(context, "127.0.0.1", deadline);
  }

  FileDescriptor listener_{::socket(AF_INET, SOCK_STREAM, 0)};
  FileDescriptor peer_;
  int port_ = 0;
};

TEST_F(TcpSocketTest, ASilentPeerEndsEachWaitAtItsDeadline) {
  TcpSocket socket = connect();
  const auto read = socket.read(size_t{1} << 40, soon());
  ASSERT_FALSE(read);
  EXPECT_EQ(read.error().detail, "timed out");
  const auto written = socket.write(std::string(64 << 20, 'x'), soon());
  ASSERT_FALSE(written);
  EXPECT_EQ(written.error().detail, "timed out");
}

TEST_F(TcpSocketTest, AReadThatTimedOutLosesNothing) {
  TcpSocket socket = connect();
  peer_sends("ab");
  EXPECT_EQ(socket.read(4, soon()).error().code, ErrorCode::timed_out);
  peer_sends("cde");
  EXPECT_EQ(socket.read(4, much_later()).value(), "abcd");
  EXPECT_EQ(socket.read(1, much_later()).value(), "e");
  peer_.close();
  EXPECT_EQ(socket.read(1, much_later()).error().cause, SocketError::Cause::closed_by_peer);
}

TEST_F(TcpSocketTest, AStopEndsAWait) {
  std::stop_source stop;
  TcpSocket socket = connect(stop.get_token());
  const std::jthread stopper([&] {
    std::this_thread::sleep_until(soon());
    stop.request_stop();
  });
  const Instant deadline = much_later();
  EXPECT_EQ(socket.read(1, deadline).error().code, ErrorCode::unavailable);
  EXPECT_LT(Clock::now(), deadline);
}

TEST_F(TcpSocketTest, ARefusedConnectionIsRetriable) {
  ::shutdown(listener_.get(), SHUT_RDWR);
  const auto socket = TcpSocket::connect({"127.0.0.1", port_}, much_later());
  ASSERT_FALSE(socket);
  EXPECT_EQ(socket.error().detail, "Connection refused");
  EXPECT_EQ(socket.error().code, ErrorCode::unavailable);
}

TEST_F(TcpSocketTest, AHandshakeEndsAtItsDeadline) {
  TcpSocket socket = connect();
  EXPECT_EQ(start_tls(socket, soon()).error().code, ErrorCode::timed_out);
}

TEST_F(TcpSocketTest, ADisconnectDuringTheHandshakeIsRetriable) {
  TcpSocket socket = connect();
  peer_.close();
  const SocketError error = start_tls(socket, much_later()).error();
  EXPECT_EQ(error.cause, SocketError::Cause::not_tls);
  EXPECT_EQ(error.code, ErrorCode::unavailable);
}

TEST_F(TcpSocketTest, APlainAnswerToTheHandshakeIsPermanent) {
  TcpSocket socket = connect();
  peer_sends("HTTP/1.1 400 Bad Request\r\n\r\n");
  const SocketError error = start_tls(socket, much_later()).error();
  EXPECT_EQ(error.cause, SocketError::Cause::not_tls);
  EXPECT_EQ(error.code, ErrorCode::unauthenticated);
}

}  // namespace
}  // namespace topickeeper

#include "base/net/listen.h"

#include <cerrno>

#include <gmock/gmock.h>

#include "base/net/tcp_socket.h"

namespace topickeeper::listen_test {
namespace {

const std::vector<std::string> loopback = {"::1", "127.0.0.1"};

bool accepts(const std::string& host, int port) {
  return TcpSocket::connect({host, port}, Clock::now() + std::chrono::seconds(20)).has_value();
}

// As on a kernel that was started with ipv6.disable=1.
int socket_without_ipv6(int family, int type, int protocol) {
  if (family != AF_INET6) return ::socket(family, type, protocol);
  errno = EAFNOSUPPORT;
  return -1;
}

TEST(Listen, OnlyIpv6sWildcardStandsForBothFamilies) {
  for (const char* host : {"::", "::0"})
    EXPECT_THAT(listen_addresses(host).value(), testing::ElementsAre("::", "0.0.0.0"));
  for (const char* host : {"0.0.0.0", "127.0.0.1", "::1"})
    EXPECT_THAT(listen_addresses(host).value(), testing::ElementsAre(host));
}

TEST(Listen, BothFamiliesShareOnePort) {
  const auto listening = listen_on(loopback, 0);
  for (const std::string& host : loopback) EXPECT_TRUE(accepts(host, listening.value().port));
}

TEST(Listen, Ipv4IsEnoughWhereIpv6IsOff) {
  const auto listening = listen_on(loopback, 0, socket_without_ipv6);
  EXPECT_TRUE(accepts("127.0.0.1", listening.value().port));
  EXPECT_EQ(listening->sockets.size(), 1U);
  EXPECT_FALSE(listen_on({"::1"}, 0, socket_without_ipv6));
}

TEST(Listen, APortThatIsTakenInOneFamilyIsAnError) {
  const auto taken = listen_on({"127.0.0.1"}, 0);
  const auto second = listen_on(loopback, taken.value().port);
  ASSERT_FALSE(second);
  EXPECT_EQ(second.error().message, "Address already in use");
}

}  // namespace
}  // namespace topickeeper::listen_test

// Built with the system's C client, as a plain `cmake` build is.

#include <gtest/gtest.h>

#include "base/net/openssl.h"
#include "zk/client/client.h"
#include "zk/client/handle.h"

namespace topickeeper::zk {
namespace {

TEST(PlainZooKeeperBuild, RefusesTlsAndSaslInsteadOfConnectingWithoutThem) {
  const Credentials tls{.tls = std::make_shared<TlsContext>()};
  const Credentials sasl{.begin_sasl = [](const std::string& /*host*/) { return nullptr; }};
  for (const Credentials& each : {tls, sasl}) {
    const ConnectOptions options{
        .credentials = [&] { return std::make_shared<Credentials>(each); }};
    const auto handle = open_handle("", options, options.timeout, nullptr, nullptr);
    ASSERT_FALSE(handle);
    EXPECT_EQ(handle.error().message,
              "this topickeeper was built without TLS and SASL for ZooKeeper");
  }
  EXPECT_TRUE(check_build_supports({.digest = "user:password"}));
}

}  // namespace
}  // namespace topickeeper::zk

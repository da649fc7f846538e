#include "base/net/address.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(HostPort, ParsesAndPrintsBack) {
  for (const char* text : {"a:0", "a.b:65535", "[::1]:9092"}) {
    EXPECT_EQ(to_string(parse_host_port(text).value()), text);
  }
  EXPECT_EQ(parse_host_port("[::1]:1")->host, "::1");
  for (const char* text : {"", "a", "a:", "a:-1", "a:65536", "a:b", "[::1]"}) {
    EXPECT_FALSE(parse_host_port(text)) << text;
  }
}

TEST(HostPort, TheDefaultPortAppliesOnlyIfNoneIsWritten) {
  EXPECT_EQ(to_string(parse_host_port("a", 2181).value()), "a:2181");
  EXPECT_EQ(to_string(parse_host_port("[::1]", 2181).value()), "[::1]:2181");
  EXPECT_FALSE(parse_host_port("a:", 2181));
}

}  // namespace
}  // namespace topickeeper

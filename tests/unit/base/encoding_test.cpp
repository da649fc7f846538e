#include "base/encoding.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(Encoding, Base64) {
  EXPECT_EQ(to_base64(""), "");
  EXPECT_EQ(to_base64("foo"), "Zm9v");
  EXPECT_EQ(to_base64("\xFB\xFF"), "+/8=");
  EXPECT_EQ(to_base64url("\xFB\xFF"), "-_8");
}

TEST(Encoding, PercentEncoding) {
  EXPECT_EQ(url_encoded(""), "");
  EXPECT_EQ(url_encoded("a-._~ */+é"), "a-._~%20%2A%2F%2B%C3%A9");
  EXPECT_EQ(url_encoded("a-._~", ".~"), "a-%2E_%7E");
  EXPECT_EQ(url_decoded(""), "");
  EXPECT_EQ(url_decoded("a+b%2b%C3%A9%zz%4"), "a b+é%zz%4");
  const std::string with_zero("a\0b", 3);
  EXPECT_EQ(url_decoded(url_encoded(with_zero)), with_zero);
}

}  // namespace
}  // namespace topickeeper

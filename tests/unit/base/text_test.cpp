#include "base/text.h"

#include <array>

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(Text, Globs) {
  EXPECT_TRUE(matches_glob("billing.*", "billing.eu"));
  EXPECT_TRUE(matches_glob("*-changelog", "a-changelog-changelog"));
  EXPECT_TRUE(matches_glob("a?c*", "abc"));
  EXPECT_FALSE(matches_glob("billing.*", "billing_eu"));
  EXPECT_FALSE(matches_glob("", "a"));
  EXPECT_FALSE(matches_glob("*a*a*a*a*a*a*a*a*b", std::string(249, 'a')));
}

TEST(Text, NearestFindsTyposOnly) {
  constexpr std::array<std::string_view, 3> keys = {"name", "partitions", "replicationFactor"};
  EXPECT_EQ(closest_match("partitinos", keys), "partitions");
  EXPECT_EQ(closest_match("replication_factor", keys), "replicationFactor");
  EXPECT_EQ(closest_match("colour", keys), std::nullopt);
}

TEST(Text, PrintableKeepsTextOnOneLineAndOutOfTheTerminalsControl) {
  EXPECT_EQ(printable("a\nb\x1b[2J\xc2\x9b é"), "a\\nb\\x1b[2J\\u009b é");
}

TEST(Text, ParseIntegerTakesDigitsOnly) {
  EXPECT_EQ(parse_integer("-12"), -12);
  for (const char* text : {"", "1 ", "1.0", "9223372036854775808"}) {
    EXPECT_EQ(parse_integer(text), std::nullopt) << text;
  }
}

}  // namespace
}  // namespace topickeeper

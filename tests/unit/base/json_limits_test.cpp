#include "base/json_limits.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(JsonLimits, CountNestingOutsideStringsOnly) {
  const std::string deepest(64, '[');
  EXPECT_TRUE(check_json_limits(deepest + R"("[\"[" ][)"));
  EXPECT_EQ(check_json_limits(deepest + R"("\\", {)").error().message,
            "it is nested deeper than the limit of 64");
}

}  // namespace
}  // namespace topickeeper

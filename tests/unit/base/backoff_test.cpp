#include "base/backoff.h"

#include <gtest/gtest.h>

#include "base/result.h"

namespace topickeeper {
namespace {

TEST(Backoff, DoublesUpToItsMaximumAndStartsAgainAfterProgress) {
  Backoff backoff(Duration(10), Duration(35));
  for (const int expected : {10, 20, 35, 35}) EXPECT_EQ(backoff.next_delay().count(), expected);
  EXPECT_EQ(backoff.delay_after(/*progressed=*/true).count(), 0);
  EXPECT_EQ(backoff.delay_after(/*progressed=*/false).count(), 10);
}

TEST(Backoff, RetryingStopsAtAPermanentError) {
  int attempts = 0;
  const auto result = retrying(std::chrono::minutes(1), [&]() -> Result<void> {
    return fail(++attempts < 2 ? ErrorCode::unavailable : ErrorCode::rejected, "no");
  });
  EXPECT_EQ(result.error().code, ErrorCode::rejected);
  EXPECT_EQ(attempts, 2);
}

}  // namespace
}  // namespace topickeeper

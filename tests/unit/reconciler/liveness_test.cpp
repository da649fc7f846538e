#include "reconciler/daemon/liveness.h"

#include <future>
#include <thread>

#include <gmock/gmock.h>

namespace topickeeper::liveness_test {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

template <typename Condition>
bool eventually(Condition holds) {
  const Instant deadline = Clock::now() + 20s;
  for (; Clock::now() < deadline; std::this_thread::sleep_for(1ms)) {
    if (holds()) return true;
  }
  return false;
}

TEST(Liveness, AStepThatKeepsRunningIsNotStuckHoweverLongItTakes) {
  Liveness liveness({.blocked = 1min});
  liveness.begin_step();
  for (Instant now{}; now < Instant() + 5h; now += 1h) {
    std::this_thread::sleep_for(1ms);  // a wait that times out
    EXPECT_EQ(liveness.problem(now), std::nullopt);
  }
}

TEST(Liveness, ABlockedStepIsStuckUntilItRunsAgain) {
  Liveness liveness({.blocked = 1min});
  std::promise<void> unblocked;
  std::promise<void> ended;
  const std::jthread loop([&, first = unblocked.get_future(), second = ended.get_future()] {
    liveness.begin_step();
    first.wait();
    second.wait();
  });
  Instant now{};
  EXPECT_TRUE(eventually([&] {
    now += 1h;
    return liveness.problem(now).has_value();
  }));
  unblocked.set_value();
  EXPECT_TRUE(eventually([&] { return !liveness.problem(now); }));
  ended.set_value();
}

TEST(Liveness, AStepThatSpinsIsStuck) {
  Liveness liveness({.blocked = 1h, .busy = 20ms});
  liveness.begin_step();
  std::optional<std::string> problem;
  for (const Instant deadline = Clock::now() + 20s; !problem && Clock::now() < deadline;)
    problem = liveness.problem(Clock::now());
  EXPECT_THAT(problem.value_or(""), HasSubstr("has used a CPU for over 20ms"));
  liveness.begin_step();
  EXPECT_EQ(liveness.problem(Clock::now()), std::nullopt);
}

}  // namespace
}  // namespace topickeeper::liveness_test

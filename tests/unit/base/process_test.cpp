#include "base/os/process.h"

#include <cstdlib>
#include <filesystem>
#include <future>
#include <thread>

#include <gmock/gmock.h>
#include <unistd.h>

#include "base/os/files.h"

namespace topickeeper::process_test {
namespace {

using testing::HasSubstr;

std::string error_of(const Result<ProcessResult>& outcome) {
  return outcome ? "no error" : outcome.error().message;
}

template <typename Condition>
bool eventually(Condition holds) {
  const Instant deadline = Clock::now() + std::chrono::seconds(20);
  while (!holds() && Clock::now() < deadline) std::this_thread::sleep_for(Duration(2));
  return holds();
}

TEST(Process, KeepsOutputErrorsAndStatusApart) {
  const auto outcome = run_process({{"sh", "-c", "echo out; echo err >&2; exit 3"}}).value();
  EXPECT_EQ(outcome.output, "out\n");
  EXPECT_EQ(outcome.errors, "err\n");
  EXPECT_EQ(outcome.status, 3);
}

TEST(Process, PassesArgumentsWithoutAShell) {
  EXPECT_EQ(run_process({{"echo", "$HOME; *"}}).value().output, "$HOME; *\n");
}

TEST(Process, WritesAndReadsMoreThanAPipeHolds) {
  const std::string text(3'000'000, 'x');
  EXPECT_TRUE(run_process({{"cat"}, text}).value().output == text);
  EXPECT_EQ(run_process({{"true"}, text}).value().status, 0);
}

TEST(Process, AddsAndRemovesVariables) {
  ::setenv("PROCESS_TEST_KEPT", "a", 1);
  ::setenv("PROCESS_TEST_GONE", "b", 1);
  const auto outcome = run_process(
      {.arguments = {"sh", "-c", "echo $PROCESS_TEST_KEPT ${PROCESS_TEST_GONE-unset} $ADDED"},
       .environment = {{"PROCESS_TEST_GONE", std::nullopt}, {"ADDED", "c"}}});
  EXPECT_EQ(outcome.value().output, "a unset c\n");
}

TEST(Process, ReportsASignalAsAStatus) {
  EXPECT_EQ(run_process({{"sh", "-c", "kill -TERM $$"}}).value().status, 143);
}

TEST(Process, FailsOnAMissingProgram) {
  EXPECT_THAT(error_of(run_process({{"/no/such/program"}})), HasSubstr("cannot run /no/such"));
}

TEST(Process, StopsAtTheOutputLimit) {
  EXPECT_THAT(error_of(run_process({.arguments = {"yes"}, .output_limit = 1024})),
              HasSubstr("limit of 1KiB"));
}

TEST(Process, StopsAtTheTimeout) {
  EXPECT_EQ(error_of(run_process({.arguments = {"sleep", "60"}, .timeout = Duration(30)})),
            "sleep did not finish within 30ms");
}

TEST(Process, CancellingEndsItsChildrenToo) {
  const std::string note = fmt::format("{}process-test-{}", testing::TempDir(), ::getpid());
  std::stop_source stop;
  auto running = std::async(std::launch::async, [&] {
    return run_process({.arguments = {"sh", "-c", "sleep 60 & printf %s $! >\"$0\"; wait", note},
                        .stop = stop.get_token()});
  });
  const auto child = [&] { return read_file(note, 100).value_or(""); };
  ASSERT_TRUE(eventually([&] { return !child().empty(); }));
  stop.request_stop();
  EXPECT_EQ(error_of(running.get()), "sh was cancelled");
  EXPECT_TRUE(eventually([&] {
    const auto state = read_file("/proc/" + child() + "/stat", 4096);
    return !state || state->find(") Z ") != std::string::npos;
  }));
  std::filesystem::remove(note);
}

}  // namespace
}  // namespace topickeeper::process_test

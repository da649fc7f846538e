#include "report/progress.h"

#include <sstream>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "report/json/plan.h"
#include "report/printer.h"
#include "report/status/json.h"
#include "report/status/page.h"
#include "report/text/plan.h"

namespace topickeeper {
namespace {

Progress copying_progress() {
  return {.partitions = 8,
          .partitions_done = 2,
          .bytes = 1000,
          .bytes_done = 100,
          .bytes_per_second = 10,
          .notice = "starting <fewer> copies"};
}

TEST(MoveProgress, ShowsAsMuchAsIsKnown) {
  EXPECT_EQ(copy_progress_text({.partitions = 8}), std::nullopt);
  EXPECT_EQ(copy_progress_text({.bytes = 1000}), "0 B/1000 B");
  EXPECT_EQ(copy_progress_text({.bytes = 1000, .bytes_per_second = 0}), "0 B/1000 B, 0 B/s");
  EXPECT_EQ(copy_progress_text(copying_progress()), "100 B/1000 B, 10 B/s, 1m30s left");
}

TEST(MoveProgress, PrintsANoticeOnceForEachChange) {
  for (const auto mode : {ProgressMeter::Mode::lines, ProgressMeter::Mode::redraw}) {
    std::ostringstream stream;
    const Printer printer({stream}, {stream});
    ProgressMeter meter(printer, mode);
    for (const char* notice : {"a", "a", "b"}) meter.show({.notice = notice});
    meter.show({});
    meter.show({.notice = "b"});
    EXPECT_EQ(stream.str(), "note: a\nnote: b\nnote: b\n");
  }
}

TEST(MoveProgress, IsInTheStatus) {
  const DaemonStatus status{.moves = copying_progress()};
  EXPECT_EQ(nlohmann::json::parse(status_json(status, {})).at("moves"),
            R"({"partitions": 8, "done": 2, "bytes": 1000, "bytesDone": 100, "bytesPerSecond": 10,
                "secondsLeft": 90, "notice": "starting <fewer> copies"})"_json);
  EXPECT_TRUE(nlohmann::json::parse(status_json({}, {})).at("moves").at("bytesDone").is_null());
  EXPECT_THAT(status_page(status, {}),
              ::testing::HasSubstr("10 B/s, 1m30s left<p>starting &#60;fewer&#62; copies</p>"));
}

TEST(MoveOutcome, HasAResultForEachPartition) {
  using enum PartitionOutcome::Kind;
  Plan plan;
  plan.add(Reassign{.topic = "a"});
  const std::vector<Outcome> outcomes = {
      {.kind = Outcome::Kind::failed, .partitions = {{0, moved}, {1, failed, "no"}, {2}}}};
  EXPECT_EQ(outcomes_summary(plan, outcomes),
            "Apply incomplete: 0 added, 1 changed, 0 destroyed. 1 action failed. "
            "Partitions: 1 moved, 1 not started, 1 failed.");
  EXPECT_EQ(nlohmann::json::parse(plan_json(plan, outcomes)).at("actions").at(0).at("partitions"),
            R"([{"partition": 0, "result": "moved"},
                {"partition": 1, "result": "failed", "error": "no"},
                {"partition": 2, "result": "not-started"}])"_json);
}

}  // namespace
}  // namespace topickeeper

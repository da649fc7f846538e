#include "tests/unit/support/planning.h"

namespace topickeeper::testing {
namespace {

class LocalRetention : public PlanningTest {
 protected:
  LocalRetention() : PlanningTest(BackendKind::admin) {}
};

TEST_F(LocalRetention, IsJudgedAgainstTheBrokersDefault) {
  const std::string manifest =
      "topics: [{name: tiered, partitions: 1, replicationFactor: 1, "
      "config: {remote.storage.enable: true, local.retention.ms: 14d}}]";
  EXPECT_THAT(plan(manifest).refusals.at(0).message,
              ::testing::HasSubstr("keeps more than retention.ms (604800000)"));
  set_static("log.retention.ms", "2592000000");
  EXPECT_TRUE(plan(manifest).refusals.empty());
}

}  // namespace
}  // namespace topickeeper::testing

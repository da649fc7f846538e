#include <gmock/gmock.h>

#include "report/text/diagnostics.h"
#include "report/text/plan.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

TEST(PlanText, ShowsOldAndNewValuesWithTheirHumanForm) {
  State state = cluster_in_racks();
  add_topic(state, "b", {{1}}, {{"retention.ms", "86400000"}, {"segment.ms", "3600000"}});
  const Desired desired =
      declared("{name: a, replicaAssignment: [[1, 2]]}, {name: b, config: {retention.ms: 7d}}");
  EXPECT_EQ(plan_text(make_plan(desired, state, {}), {}),
            "  + topic a will be created\n"
            "      + partitions = 1\n"
            "      + replicationFactor = 2\n"
            "      + replicas = [1, 2]\n"
            "\n"
            "  ~ topic b will be updated in place\n"
            "      ~ retention.ms = 86400000 (1d) -> 604800000 (7d)\n"
            "      - segment.ms = 3600000 (1h)\n"
            "\n"
            "Plan: 1 to add, 1 to change, 0 to destroy.\n");
}

TEST(PlanText, ALiveValueCannotStartALine) {
  State state = cluster_in_racks();
  add_topic(state, "b", {{1}}, {{"vendor.key", "x\nNo changes.\x1b[2J"}});
  EXPECT_THAT(plan_text(make_plan(declared("{name: b}"), state, {}), {}),
              ::testing::HasSubstr("vendor.key = x\\nNo changes.\\x1b[2J\n"));
}

TEST(DiagnosticText, PointsAtTheColumnInCharacters) {
  const auto file = std::make_shared<const SourceFile>(SourceFile{"t.yaml", "a: 1\né: bad\n"});
  EXPECT_EQ(diagnostics_text({{Severity::error, {file, 2, 4}, "wrong", "fix it"}}, {}),
            "t.yaml:2:4: error: wrong\n"
            "    2 | é: bad\n"
            "      |    ^\n"
            "  hint: fix it\n");
}

}  // namespace
}  // namespace topickeeper::testing

#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

using ValidateCommand = CommandTest;
using PlanCommand = CommandTest;

TEST_F(ValidateCommand, NeedsNoCluster) {
  declare("{name: a, partitions: 1}");
  const CommandOutput output = run("validate @t.yaml");
  EXPECT_EQ(output.exit, 0);
  EXPECT_EQ(output.out, "Valid: 1 topic.\n");
  EXPECT_EQ(connections, 0);
}

TEST_F(ValidateCommand, ReportsAnErrorInEachFormat) {
  declare("{name: a, partitinos: 1}");
  EXPECT_THAT(run("validate @t.yaml").err, HasSubstr("t.yaml:1:20: error: "));
  EXPECT_THAT(run("validate @t.yaml --output json").out, HasSubstr(R"("topics": [],)"));
  EXPECT_THAT(run("validate @t.yaml --output markdown").out, StartsWith("### Not valid: 1 error."));
  EXPECT_THAT(run("validate @t.yaml --output github").out, StartsWith("::error file="));
  EXPECT_EQ(run("validate @t.yaml").exit, 1);
}

TEST_F(ValidateCommand, ChecksThePolicyOfEveryCluster) {
  write("s.yaml", "clusters: {dev: {}, prod: {policy: {minReplicationFactor: 3}}}\n");
  declare("{name: a, partitions: 1, replicationFactor: 1}");
  const CommandOutput output = run("validate @t.yaml --settings @s.yaml");
  EXPECT_EQ(output.exit, 3) << output.err;
  EXPECT_THAT(output.out, HasSubstr("(cluster prod) [policy]"));
}

TEST_F(PlanCommand, HasTheSameExitCodesInEachFormat) {
  struct Case {
    const char* topics;
    int exit;
    const char* text;
  };
  const std::vector<Case> cases = {
      {"{name: orders, config: {retention.ms: 7d}}", 0, "No changes."},
      {"{name: a, partitions: 1, replicationFactor: 1}", 2, "Plan: 1 to add"},
      {"{name: orders, partitions: 1, config: {retention.ms: 7d}}", 3, "partition-shrink"},
  };
  for (const auto& [topics, exit, text] : cases) {
    declare(topics);
    for (const std::string format : {"text", "json", "markdown", "github"}) {
      const CommandOutput output = run("plan @t.yaml --detailed-exitcode --output " + format);
      EXPECT_EQ(output.exit, exit) << topics << " as " << format;
      EXPECT_THAT(output.out, HasSubstr(format == "json" ? R"("version": 1)" : text));
      EXPECT_EQ(output.err, "");
    }
  }
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(PlanCommand, ExitsZeroWithChangesUnlessAskedForDetail) {
  declare("{name: a, partitions: 1, replicationFactor: 1}");
  const CommandOutput output = run("plan @t.yaml --output json");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr(R"("type": "create-topic")"));
}

TEST_F(PlanCommand, ReportsAManifestErrorWithoutWaitingForTheCluster) {
  declare("{name: a, partitinos: 1}");
  const CommandOutput output = run("plan @t.yaml");
  EXPECT_EQ(output.exit, 1);
  EXPECT_THAT(output.err, HasSubstr("error: found 1 error; nothing was planned or changed\n"));
  EXPECT_EQ(connections, 0);
}

TEST_F(PlanCommand, KeepsManifestTextOffStandardErrorForGitHub) {
  declare("{name: a, partitinos: 1}");
  const CommandOutput output = run("plan @t.yaml --output github");
  EXPECT_THAT(output.out, HasSubstr("partitinos"));
  EXPECT_THAT(output.err, Not(HasSubstr("partitinos")));
}

TEST_F(PlanCommand, FindsNoChangeInWhatWasImported) {
  ASSERT_EQ(run("import --out @imported").exit, 0);
  EXPECT_EQ(run("plan @imported --detailed-exitcode").exit, 0);
}

TEST_F(PlanCommand, WorksFromASnapshotWithoutAConnection) {
  ASSERT_EQ(run("snapshot --out @snapshot").exit, 0);
  declare("{name: a, partitions: 1, replicationFactor: 1}");
  EXPECT_THAT(run("plan @t.yaml --snapshot @snapshot").out, HasSubstr("Plan: 1 to add"));
  EXPECT_EQ(connections, 1);
}

}  // namespace
}  // namespace topickeeper::testing

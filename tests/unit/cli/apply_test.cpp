#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

class ApplyCommand : public CommandTest {
 protected:
  ApplyCommand() { declare("{name: a, partitions: 1, replicationFactor: 1}"); }
};

TEST_F(ApplyCommand, WritesAfterAYes) {
  answer = [] { return "yes"; };
  const CommandOutput output = run("apply @t.yaml");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr("+ topic a will be created"));
  EXPECT_THAT(output.out, HasSubstr("Apply complete: 1 added, 0 changed, 0 destroyed."));
  EXPECT_EQ(output.err, "\nApply these changes? Only 'yes' approves: ");
  EXPECT_TRUE(cluster.state.topics.contains("a"));
}

TEST_F(ApplyCommand, WritesNothingAfterAnyOtherAnswer) {
  for (const char* typed : {"no", "y", ""}) {
    answer = [typed] { return typed; };
    const CommandOutput output = run("apply @t.yaml");
    EXPECT_EQ(output.exit, 1);
    EXPECT_THAT(output.err, HasSubstr("not approved; nothing was changed"));
  }
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ApplyCommand, WritesNothingIfTheClusterChangedDuringThePrompt) {
  declare("{name: orders, partitions: 3, config: {retention.ms: 7d}}");
  answer = [&] {
    cluster.state.topics.at("orders").identity.id = "re-created";
    return "yes";
  };
  const CommandOutput output = run("apply @t.yaml");
  EXPECT_EQ(output.exit, 1);
  EXPECT_THAT(output.err, HasSubstr("the plan is stale, so nothing was written"));
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ApplyCommand, KeepsThePromptAndItsPlanOutOfTheJson) {
  answer = [] { return "yes"; };
  const CommandOutput output = run("apply @t.yaml --output json");
  EXPECT_THAT(output.err, HasSubstr("+ topic a will be created"));
  EXPECT_THAT(output.out, StartsWith("{"));
  EXPECT_THAT(output.out, HasSubstr(R"("result": "done")"));
}

TEST_F(ApplyCommand, AppliesTheOtherTopicsWhenOneIsRefused) {
  declare(
      "{name: a, partitions: 1, replicationFactor: 1}, {name: orders, config: {retention.ms: 1d}}");
  const CommandOutput output = run("apply @t.yaml --yes");
  EXPECT_EQ(output.exit, 3);
  EXPECT_THAT(output.out, HasSubstr("[data-loss]"));
  EXPECT_TRUE(cluster.state.topics.contains("a"));
  EXPECT_EQ(cluster.state.topics.at("orders").config.at("retention.ms"), "604800000");

  EXPECT_EQ(run("apply @t.yaml --yes --allow data-loss").exit, 0);
  EXPECT_EQ(cluster.state.topics.at("orders").config.at("retention.ms"), "86400000");
}

TEST_F(ApplyCommand, ReportsARejectedWrite) {
  cluster.intercept = [](const auto&, const auto&) {
    return WriteOutcome{WriteOutcome::Kind::rejected, "no room"};
  };
  const CommandOutput output = run("apply @t.yaml --yes");
  EXPECT_EQ(output.exit, 1);
  EXPECT_THAT(output.out, HasSubstr("no room"));
  EXPECT_THAT(output.out, HasSubstr("Apply incomplete: 0 added"));
}

TEST_F(ApplyCommand, CarriesOutASavedPlanOnlyOnce) {
  ASSERT_EQ(run("plan @t.yaml --out @saved").exit, 0);
  EXPECT_EQ(run("apply --plan @saved --yes").exit, 0);
  EXPECT_TRUE(cluster.state.topics.contains("a"));
  EXPECT_THAT(run("apply --plan @saved --yes").err, HasSubstr("the plan is stale"));
}

TEST_F(ApplyCommand, LeavesAPausedTopicAloneUntilItIsResumed) {
  EXPECT_EQ(run("pause a --for 1h").out, "Paused 'a' (0 topics today) for 1h.\n");
  run("apply @t.yaml --yes");
  EXPECT_FALSE(cluster.state.topics.contains("a"));
  EXPECT_EQ(run("resume a").exit, 0);
  run("apply @t.yaml --yes");
  EXPECT_TRUE(cluster.state.topics.contains("a"));
}

}  // namespace
}  // namespace topickeeper::testing

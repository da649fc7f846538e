#include <gmock/gmock.h>

#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {
namespace {

using ::testing::HasSubstr;

class ExecutorTest : public ::testing::Test {
 protected:
  ExecutorTest() {
    add_topic(cluster.state, "old", {{1}}, {{"segment.ms", "5000"}});
    cluster.tick();
  }

  Plan plan(const std::string& topics) const {
    return make_plan(declared(topics), cluster.state,
                     {.settings = {.allow = {Rule::delete_nonempty, Rule::delete_in_use}}});
  }

  static void expect_failure(const Outcome& outcome, const std::string& words) {
    EXPECT_EQ(outcome.kind, Outcome::Kind::failed);
    EXPECT_THAT(outcome.detail, HasSubstr(words));
  }

  FakeCluster cluster{cluster_in_racks()};
  const std::string create = "{name: new, partitions: 6, replicationFactor: 1}";
};

TEST_F(ExecutorTest, ALostReplyLeadsToOneWrite) {
  bool lost = false;
  cluster.intercept = [&](const Write&, const auto& make) {
    const WriteOutcome outcome = make();
    return std::exchange(lost, true) ? outcome : WriteOutcome{WriteOutcome::Kind::retry, "lost"};
  };
  EXPECT_EQ(cluster.run(plan(create)).at(0).kind, Outcome::Kind::done);
  EXPECT_EQ(cluster.writes_made, 1);
}

TEST_F(ExecutorTest, ATopicAutoCreatedMeanwhileIsNotTakenAsDone) {
  const Plan planned = plan(create);
  add_topic(cluster.state, "new", {{1}});
  expect_failure(cluster.run(planned).at(0), "exists with 1 partition");
}

TEST_F(ExecutorTest, AConfigChangedMeanwhileIsNotOverwritten) {
  const Plan planned = plan("{name: old, config: {segment.ms: 6s}}");
  cluster.state.topics["old"].config["segment.ms"] = "7000";
  expect_failure(cluster.run(planned).at(0), "segment.ms is 7000, not 5000");
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST(LaggingReads, AStaleReadThatShowsTheResultIsNotTakenAsDone) {
  FakeCluster cluster(cluster_in_racks(), BackendKind::admin);
  ConfigMap& config = add_topic(cluster.state, "a", {{1}}, {{"segment.ms", "5000"}}).config;
  Executor executor(cluster.plan(declared("{name: a, config: {segment.ms: 6s}}")),
                    cluster.backend(), {});
  config["segment.ms"] = "6000";
  executor.step(Instant());
  EXPECT_FALSE(executor.finished());
  config["segment.ms"] = "5000";
  for (int second = 1; !executor.finished(); ++second)
    executor.step(Instant() + std::chrono::seconds(second));
  EXPECT_EQ(config["segment.ms"], "6000");
}

TEST_F(ExecutorTest, ARecreatedTopicIsNotDeleted) {
  const Plan planned = plan("{name: old, state: absent}");
  cluster.state.topics["old"].identity.id = "another";
  expect_failure(cluster.run(planned).at(0), "created again");
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ExecutorTest, AWriteThatKafkaNeverActsOnFails) {
  cluster.controller_works = false;
  expect_failure(cluster.run(plan(create)).at(0), "no leader");
}

TEST_F(ExecutorTest, NoWaitDoesNotClaimConfirmation) {
  cluster.controller_works = false;
  EXPECT_EQ(cluster.run(plan(create), {.wait = false}).at(0).kind, Outcome::Kind::started);
}

TEST_F(ExecutorTest, DisabledDeletionIsNamedAndNotRetried) {
  cluster.deletion_enabled = false;
  expect_failure(cluster.run(plan("{name: old, state: absent}")).at(0), "delete.topic.enable");
  EXPECT_EQ(cluster.writes_made, 1);
}

TEST_F(ExecutorTest, AFailureSkipsOnlyThatTopicsRemainingActions) {
  cluster.intercept = [](const Write& write, const auto& make) {
    return resource_of(write).name == "old" ? WriteOutcome{WriteOutcome::Kind::rejected, "no"}
                                            : make();
  };
  const auto outcomes = cluster.run(plan(create + ", {name: old, partitions: 2}"));
  ASSERT_EQ(outcomes.size(), 3U);
  EXPECT_EQ(outcomes[0].kind, Outcome::Kind::done);
  EXPECT_EQ(outcomes[1].kind, Outcome::Kind::failed);
  EXPECT_EQ(outcomes[2].kind, Outcome::Kind::skipped);
}

}  // namespace
}  // namespace topickeeper::testing

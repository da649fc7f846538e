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

// Kafka takes at most `limit` new partitions in one request.
void limit_partitions(FakeCluster& cluster, int limit, bool lose_replies = false) {
  cluster.intercept = [=](const Write& write, const auto& make) -> WriteOutcome {
    const auto* create = std::get_if<CreateTopic>(&write);
    const auto* add = std::get_if<AddPartitions>(&write);
    if ((create && create->partitions > limit) || (add && add->count > limit))
      return {WriteOutcome::Kind::too_large, "too large"};
    WriteOutcome outcome = make();
    if (lose_replies && outcome.kind == WriteOutcome::Kind::accepted)
      return {WriteOutcome::Kind::retry, "lost"};
    return outcome;
  };
}

TEST(LargeWrites, AreMadeInStepsWithThePlannedAssignment) {
  struct Case {
    const char* name;
    int existing, wanted, limit;
    bool wait, lose_replies;
    int writes;
  };
  const std::vector<Case> cases = {
      {"a create that fits", 0, 9999, 9999, true, false, 1},
      {"a create that does not", 0, 10'000, 9999, true, false, 5},
      {"growth", 3, 10'004, 10'000, true, false, 6},
      {"a lower limit", 0, 10, 3, true, false, 4},
      {"without waiting", 1, 11, 3, false, false, 4},
      {"with lost replies", 0, 10, 3, true, true, 4},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.name);
    FakeCluster cluster(cluster_in_racks(), BackendKind::admin);
    Assignment all;
    for (int partition = 0; partition < c.wanted; ++partition) all.push_back({1 + partition % 3});
    const Assignment existing(all.begin(), all.begin() + c.existing);
    Action action = CreateTopic{"a", c.wanted, 1, all, {{"segment.ms", "5000"}}};
    if (c.existing > 0) {
      action = AddPartitions{"a",
                             add_topic(cluster.state, "a", existing).identity,
                             existing,
                             c.wanted - c.existing,
                             {all.begin() + c.existing, all.end()}};
    }
    limit_partitions(cluster, c.limit, c.lose_replies);
    const Plan planned{.changes = {{topic_key("a"), ChangeKind::update, {action}}}};
    EXPECT_EQ(cluster.run(planned, {.wait = c.wait}).at(0).kind,
              c.wait ? Outcome::Kind::done : Outcome::Kind::started);
    EXPECT_TRUE(cluster.state.topics.at("a").assignment == all);
    EXPECT_EQ(cluster.writes_made, c.writes);
  }
}

TEST_F(ExecutorTest, AStoppedRunSaysHowManyStepsItMade) {
  limit_partitions(cluster, 2);
  const auto executor = cluster.start(plan(create));
  while (cluster.writes_made == 0) cluster.step({executor.get()});
  executor->stop("interrupted");
  expect_failure(executor->outcomes().at(0), "stopped after 2 of 6 new partitions");
  EXPECT_FALSE(executor->outcomes().at(0).known_not_applied);
}

TEST_F(ExecutorTest, StepsAreNotDoneUntilEveryPartitionHasALeader) {
  limit_partitions(cluster, 2);
  cluster.controller_works = false;
  expect_failure(cluster.run(plan(create)).at(0), "no leader for partition 0");
}

TEST_F(ExecutorTest, AWriteThatCannotBeSplitFails) {
  limit_partitions(cluster, 0);
  const Outcome outcome = cluster.run(plan(create)).at(0);
  expect_failure(outcome, "too large");
  EXPECT_TRUE(outcome.known_not_applied);
}

TEST(LaggingReads, BrokersThatDisagreeAreNotTakenForAConflict) {
  FakeCluster cluster(cluster_in_racks(), BackendKind::admin);
  TopicState& topic = add_topic(cluster.state, "a", {{1}});
  const auto executor = cluster.start(cluster.plan(declared("{name: a, partitions: 2}")));
  topic.unreadable = "brokers 1 and 2 disagree about it";
  cluster.step({executor.get()}, 5);
  EXPECT_FALSE(executor->finished());
  topic.unreadable.reset();
  cluster.step({executor.get()}, 5);
  EXPECT_EQ(executor->outcomes().at(0).kind, Outcome::Kind::done);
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

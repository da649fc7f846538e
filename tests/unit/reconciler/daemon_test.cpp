#include "reconciler/daemon/daemon.h"

#include <gmock/gmock.h>

#include "planner/pauses.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

using namespace std::chrono_literals;

class DaemonTest : public ::testing::Test {
 protected:
  DaemonTest() {
    add_topic(cluster.state, "a", {{1}}, {{"segment.ms", "5000"}});
    add_topic(cluster.state, "b", {{2}});
    cluster.usage["b"] = {0, std::vector<std::string>()};
    cluster.tick();
  }

  void commit(const std::string& topics) { ports.commit(declared(topics)); }

  void run_for(Duration time) {
    for (const Duration end = elapsed + time; elapsed < end; elapsed += 250ms) {
      daemon.step(Instant() + 1h + elapsed, WallTime() + elapsed);
      cluster.tick();
    }
  }

  std::string& segment_ms() { return cluster.state.topics["a"].config["segment.ms"]; }
  Drift::State only_drift() const { return ports.status.drift.at(0).state; }

  const std::string a = "{name: a, config: {segment.ms: 6s}}";
  FakeCluster cluster{cluster_in_racks()};
  FakeDaemonPorts ports;
  Daemon daemon{{cluster.backend(), ports, ports, nullptr, &ports}, {}};
  Duration elapsed{};
};

TEST_F(DaemonTest, TellsGitFromDriftAndWritesNothingWhenIdle) {
  commit(a);
  run_for(2s);
  segment_ms() = "1";
  run_for(2min);
  EXPECT_EQ(segment_ms(), "6000");
  EXPECT_EQ(cluster.writes_made, 2);
  ASSERT_EQ(ports.changes.size(), 2U);
  EXPECT_EQ(ports.changes[0].cause, ChangeCause::git);
  EXPECT_EQ(ports.changes[1].cause, ChangeCause::drift);
  EXPECT_EQ(ports.status.sync, DaemonStatus::Sync::in_sync);
}

TEST_F(DaemonTest, CorrectsDriftWithoutPlanningTheRestUntilAResync) {
  cluster.usage["b"].records = 5;
  commit(a + ", {name: b, state: absent}");
  run_for(2s);
  ASSERT_EQ(ports.status.refusals.size(), 1U);
  // Only planning `b` again can find this out.
  cluster.usage["b"].records = 0;
  segment_ms() = "1";
  run_for(2s);
  EXPECT_EQ(segment_ms(), "6000");
  EXPECT_EQ(ports.status.refusals.size(), 1U);
  EXPECT_EQ(ports.status.sync, DaemonStatus::Sync::out_of_sync);
  run_for(30s);
  EXPECT_TRUE(ports.status.refusals.empty());
  EXPECT_EQ(only_drift(), Drift::State::delete_pending);
}

TEST_F(DaemonTest, WarnsOfAnAclForAsLongAsItsTopicIsMissing) {
  ports.commit(
      desired_from_files({{"t.yaml", "acls: [{principal: 'User:u', topic: b, operations: read}]"}}),
      {.allow = {Rule::lockout}});
  run_for(3s);
  ASSERT_TRUE(ports.status.warnings.empty());
  cluster.state.topics.erase("b");
  run_for(1s);
  EXPECT_EQ(ports.status.warnings.size(), 1U);
  add_topic(cluster.state, "b", {{2}});
  run_for(1s);
  EXPECT_TRUE(ports.status.warnings.empty());
}

TEST_F(DaemonTest, PollsBeforeItPlansANewRevision) {
  commit("");
  run_for(250ms);
  add_topic(cluster.state, "c.d", {{1}});
  commit("{name: c_d, partitions: 1, replicationFactor: 1}");
  run_for(250ms);
  ASSERT_EQ(ports.status.refusals.size(), 1U);
  EXPECT_EQ(ports.status.refusals.front().rule, Rule::name_collision);
}

TEST(ClusterCache, PollsLessOftenOnlyIfEveryReadIsSlow) {
  static Duration read_time;
  static Instant stopwatch;
  FakeCluster cluster(cluster_in_racks());
  ClusterCache cache(cluster, nullptr, 1h, {}, [] { return stopwatch += read_time; });
  Instant now = Instant() + 1h;
  const auto wait_after_read = [&](Duration took) {
    read_time = took;
    ClusterCache::Changes changes;
    cache.refresh(now, changes);
    const Instant before = std::exchange(now, cache.next_due());
    return now - before;
  };
  for (int read = 0; read < 3; ++read) EXPECT_EQ(wait_after_read(5s), 400ms);
  EXPECT_EQ(wait_after_read(5s), 100s);
  EXPECT_EQ(wait_after_read(1ms), 400ms);
}

TEST_F(DaemonTest, CountsTheReplicasOfANewTopicAtOnce) {
  commit(a);
  run_for(2s);
  add_topic(cluster.state, "undeclared", {{3}, {3}});
  run_for(1s);
  EXPECT_EQ(ports.status.brokers.at(2).before.replicas, 2);
}

TEST_F(DaemonTest, EveryDeleteWaitsAndARevertCancelsIt) {
  const Settings pruning{.owner = "us", .prune = true, .allow = {Rule::mass_delete, Rule::lockout}};
  const Desired all = desired_from_files(
      {{"t.yaml",
        "{topics: [{name: b}], quotas: [{user: u, config: {producer_byte_rate: 5}}], acls: "
        "[{principal: 'User:u', topic: b, operations: [read], permission: deny}]}"}});
  const auto entities = [&] {
    return std::ranges::count_if(cluster.entity_configs,
                                 [](const auto& entry) { return !entry.second.empty(); });
  };
  for (int times = 0; times < 2; ++times) {
    ports.commit(all, pruning);
    run_for(3s);
    ports.commit(declared(""), pruning);
    run_for(40min);
    EXPECT_EQ(entities(), 2);
  }
  EXPECT_EQ(std::ranges::count(ports.status.drift, Drift::State::delete_pending, &Drift::state), 3);
  run_for(21min);
  EXPECT_EQ(entities(), 0);
}

TEST_F(DaemonTest, ARevisionThatPinsAnotherClusterChangesNothing) {
  commit("");
  run_for(1s);
  ports.commit(declared(a), {.cluster_ids = {"another"}});
  run_for(1min);
  EXPECT_EQ(cluster.writes_made, 0);
  EXPECT_THAT(ports.status.cluster_problem,
              ::testing::Optional(::testing::HasSubstr("expect clusterId another")));
  commit(a);
  run_for(20s);
  EXPECT_EQ(segment_ms(), "6000");
}

TEST_F(DaemonTest, ReportsThatTheStoreTopicWasDeleted) {
  add_topic(cluster.state, "_topickeeper", {{1}});
  commit("");
  run_for(1s);
  cluster.state.topics.erase("_topickeeper");
  run_for(2min);
  EXPECT_THAT(ports.status.warnings.at(0).message,
              ::testing::HasSubstr("_topickeeper was deleted"));
}

TEST_F(DaemonTest, AMoveAndWhatFollowsItAreEachReportedOnceAndAsFromGit) {
  // Slow replies, so that the daemon plans again between all the stages of the move.
  bool replied = true;
  cluster.intercept = [&](const Write& /*write*/, const auto& make) {
    const WriteOutcome outcome = make();
    replied = !replied;
    return replied ? outcome : WriteOutcome{WriteOutcome::Kind::retry, "no reply"};
  };
  commit("{name: a, partitions: 2, replicaAssignment: [[2], [3]], config: {segment.ms: 5s}}");
  for (int round = 0; round < 100; ++round) {
    cluster.state.topics["b"].config["segment.ms"] = std::to_string(round + 1);
    ports.source_problem =
        round % 2 == 0 ? std::optional<std::string>("unreachable") : std::nullopt;
    run_for(250ms);
  }
  std::vector<std::string_view> types;
  for (const AppliedChange& change : ports.changes) {
    types.push_back(type_name(change.action));
    EXPECT_EQ(change.cause, ChangeCause::git) << types.back();
  }
  EXPECT_THAT(types, ::testing::ElementsAre("reassign", "add-partitions"));
}

TEST_F(DaemonTest, StopsCorrectingAFlappingValueAndLaterTriesAgain) {
  commit(a);
  for (int round = 0; round < 20; ++round) {
    segment_ms() = "1";
    run_for(2s);
  }
  EXPECT_EQ(cluster.writes_made, 4);
  EXPECT_EQ(only_drift(), Drift::State::conflict);
  run_for(10min);
  EXPECT_EQ(segment_ms(), "6000");
}

TEST_F(DaemonTest, AFailingTopicBacksOffAloneAndStaysReported) {
  int tries = 0;
  cluster.intercept = [&](const Write& write, const auto& make) {
    if (resource_of(write).name != "a") return make();
    ++tries;
    return WriteOutcome{WriteOutcome::Kind::rejected, "the broker says no"};
  };
  commit(a + ", {name: b, partitions: 2}");
  run_for(1min);
  EXPECT_EQ(cluster.state.topics["b"].assignment.size(), 2U);
  EXPECT_THAT(tries, ::testing::AllOf(::testing::Ge(4), ::testing::Le(7)));
  EXPECT_EQ(only_drift(), Drift::State::failing);
  EXPECT_THAT(ports.status.drift[0].detail, ::testing::HasSubstr("the broker says no"));
}

TEST_F(DaemonTest, ADeleteWaitsAndARevertCancelsIt) {
  commit("{name: b, state: absent}");
  run_for(1s);
  EXPECT_EQ(only_drift(), Drift::State::delete_pending);
  elapsed += 59min;
  commit("{name: b}");
  run_for(1s);
  commit("{name: b, state: absent}");
  run_for(1s);
  elapsed += 59min;
  run_for(5s);
  EXPECT_TRUE(cluster.state.topics.contains("b"));
  run_for(1min);
  EXPECT_FALSE(cluster.state.topics.contains("b"));
}

TEST_F(DaemonTest, ADeleteWaitsWhileTheSourceIsBroken) {
  commit("{name: b, state: absent}");
  run_for(1s);
  ports.source_problem = "the revert has a typo";
  elapsed += 2h;
  run_for(5s);
  EXPECT_TRUE(cluster.state.topics.contains("b"));
  ports.source_problem.reset();
  run_for(5s);
  EXPECT_FALSE(cluster.state.topics.contains("b"));
}

TEST_F(DaemonTest, NoMoveStartsWhileOldThrottlesAreBeingCleared) {
  cluster.store(*throttle_broker(1, 1000, ExistingRate::replace,
                                 *cluster.read_resources(std::array{broker_key(1)}))
                     ->store_entry);
  cluster.intercept = [](const Write& write, const auto& make) {
    const auto* put = std::get_if<PutStoreEntry>(&write);
    return put && !put->to ? WriteOutcome{WriteOutcome::Kind::retry} : make();
  };
  commit("{name: b, replicaAssignment: [[2]]}");
  run_for(1s);
  cluster.state.topics["b"].assignment = {{3}};
  run_for(10s);
  EXPECT_EQ(cluster.state.topics["b"].assignment, Assignment{{3}});
  cluster.intercept = nullptr;
  run_for(10s);
  EXPECT_EQ(cluster.state.topics["b"].assignment, Assignment{{2}});
}

TEST(DaemonOnLaggingReads, NoticesWhenATopicThatOnlyALaggingReadShowedIsGone) {
  struct Lagging : FakeCluster {
    using FakeCluster::FakeCluster;
    Result<State> read_resources(std::span<const ResourceKey> resources) override {
      Result<State> some = FakeCluster::read_resources(resources);
      if (std::exchange(behind, false)) add_topic(*some, "a", {{1}});
      return some;
    }
    bool behind = true;
  } cluster(cluster_in_racks(), BackendKind::admin);
  FakeDaemonPorts ports;
  ports.commit(declared("{name: a}"));
  Daemon daemon({cluster.backend(), ports, ports}, {});
  for (Duration elapsed{}; elapsed < 1min; elapsed += 1s)
    daemon.step(Instant() + elapsed, WallTime() + elapsed);
  EXPECT_TRUE(cluster.state.topics.contains("a"));
}

TEST_F(DaemonTest, APauseExpiresByItself) {
  cluster.run(plan_pause({"a*", 60000}, cluster.state, 0));
  commit(a);
  run_for(55s);
  EXPECT_EQ(only_drift(), Drift::State::paused);
  run_for(10s);
  EXPECT_EQ(segment_ms(), "6000");
}

TEST_F(DaemonTest, AStandbyOnlyReportsUntilItLeads) {
  ports.leader_term = 0;
  commit(a);
  run_for(5s);
  EXPECT_TRUE(ports.status.ready);
  EXPECT_EQ(cluster.writes_made, 0);
  ports.leader_term = 2;
  run_for(1s);
  EXPECT_EQ(segment_ms(), "6000");
}

TEST_F(DaemonTest, ALongMoveHoldsUpNothingAndSurvivesACommit) {
  cluster.copying_works = false;
  commit("{name: a, replicationFactor: 2, config: {segment.ms: 5s}}");
  run_for(10s);
  EXPECT_EQ(ports.status.moves.partitions, 1);
  commit("{name: a, replicationFactor: 2, config: {segment.ms: 6s}}, {name: b, partitions: 2}");
  run_for(5s);
  segment_ms() = "1";
  run_for(2s);
  EXPECT_EQ(segment_ms(), "6000");
  EXPECT_EQ(cluster.state.topics["b"].assignment.size(), 2U);

  cluster.copying_works = true;
  run_for(20s);
  EXPECT_EQ(ports.status.sync, DaemonStatus::Sync::in_sync);
  EXPECT_TRUE(cluster.state.store_entries.empty());
  for (const AppliedChange& change : ports.changes)
    EXPECT_TRUE(change.outcome.succeeded()) << change.outcome.detail;
}

}  // namespace
}  // namespace topickeeper::testing

#include <gmock/gmock.h>

#include "cluster/store/throttles.h"
#include "planner/commands/cancel.h"
#include "reconciler/daemon/daemon.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

using ::testing::HasSubstr;

// An operator drains broker 1 slowly, one partition at a time. Copies never end unless a test says
// so.
class MoveOwnersTest : public ::testing::Test {
 protected:
  MoveOwnersTest() {
    add_topic(cluster.state, "a", {{1, 2}, {2, 1}, {3, 4}});
    cluster.tick();
    cluster.copying_works = false;
  }

  static PlanOptions as(const std::string& owner, int64_t throttle = 5000) {
    PlanOptions options;
    options.settings.owner = owner;
    options.settings.throttle = throttle;
    return options;
  }

  static ExecutorOptions one_at_a_time() { return {.moves = {.partitions = 1}}; }

  Plan drain(BrokerId broker, PlanOptions options) {
    options.settings.drain = {broker};
    return cluster.plan({}, options);
  }

  std::unique_ptr<Executor> start_drain() {
    auto executor = cluster.start(drain(1, as("ops", 300)), one_at_a_time());
    cluster.step({executor.get()}, 20);
    EXPECT_EQ(topic().moving.size(), 1U);
    return executor;
  }

  void finish(std::initializer_list<Executor*> executors) {
    cluster.copying_works = true;
    cluster.step(executors, 100);
    for (const Executor* executor : executors) EXPECT_TRUE(executor->finished());
  }

  void expect_nothing_left() {
    EXPECT_THAT(cluster.state.store_entries, ::testing::IsEmpty());
    EXPECT_EQ(topic().config, ConfigMap());
    for (const auto& [broker, config] : cluster.broker_configs)
      EXPECT_EQ(config, ConfigMap()) << broker;
  }

  TopicState& topic() { return cluster.state.topics.at("a"); }
  std::string rate_of(BrokerId id) {
    return value_in(cluster.broker_configs[std::to_string(id)], "leader.replication.throttled.rate")
        .value_or("none");
  }

  FakeCluster cluster{cluster_in_racks("     "), BackendKind::admin};
};

TEST_F(MoveOwnersTest, NobodyResumesAMoveWhoseRunnerIsAlive) {
  const auto operators = start_drain();
  PlanOptions takes_over = as("team");
  takes_over.resume.any_owner = true;
  for (const PlanOptions& options : {as("ops"), as("team"), takes_over}) {
    const Plan plan = cluster.plan({}, options);
    EXPECT_EQ(outline(plan), "");
    EXPECT_THAT(plan.warnings.at(0).message, HasSubstr("being moved by a run of the owner 'ops'"));
  }
  EXPECT_EQ(outline(drain(1, as("team"))), "refuse a busy");
}

TEST_F(MoveOwnersTest, OnlyItsOwnerResumesAnAbandonedMoveAndAtItsRate) {
  start_drain();
  cluster.step({}, heartbeat_lifetime / std::chrono::seconds(1));
  const Plan others = cluster.plan({}, as("team"));
  EXPECT_THAT(outline(others), ::testing::Not(HasSubstr("reassign")));
  cluster.run(others);
  EXPECT_EQ(rate_of(1), "300");
  EXPECT_THAT(others.warnings.at(0).message,
              ::testing::AllOf(HasSubstr("reassign --resume"), HasSubstr("reassign --cancel")));

  cluster.run(cluster.plan({}, as("ops")), {.wait = false});
  EXPECT_EQ(rate_of(1), "300");
  PlanOptions faster = as("ops");
  faster.resume.replaces_throttle = true;
  cluster.run(cluster.plan({}, faster), {.wait = false});
  EXPECT_EQ(rate_of(1), "5000");
}

TEST_F(MoveOwnersTest, AnInterruptedMoveCanBeResumedAtOnce) {
  start_drain()->stop("interrupted");
  EXPECT_EQ(outline(cluster.plan({}, as("ops"))), "reassign a");
}

TEST_F(MoveOwnersTest, ARunThatWasTakenOverStartsNothingMore) {
  const auto frozen = start_drain();
  cluster.step({}, 20);
  PlanOptions options = as("team");
  options.resume.any_owner = true;
  const auto taker = cluster.start(cluster.plan({}, options), one_at_a_time());
  cluster.step({taker.get()}, 10);
  finish({frozen.get(), taker.get()});
  EXPECT_THAT(frozen->outcomes().at(0).detail, HasSubstr("taken the move over"));
  EXPECT_EQ(taker->outcomes().at(0).kind, Outcome::Kind::done);
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, AnyoneClearsUpAfterAFinishedMove) {
  cluster.run(drain(1, as("ops")), {.wait = false});
  cluster.copying_works = true;
  cluster.tick();
  cluster.run(cluster.plan({}, as("team")));
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, AnotherTerminalChangesTheRateAndTheRunnerKeepsIt) {
  const auto operators = start_drain();
  for (const Outcome& outcome : cluster.run(plan_rate_change({}, 900, *cluster.read_cluster())))
    EXPECT_TRUE(outcome.succeeded()) << outcome.detail;
  EXPECT_EQ(rate_of(1), "900");
  cluster.step({operators.get()}, 10);
  EXPECT_EQ(rate_of(1), "900");
  finish({operators.get()});
  EXPECT_EQ(operators->outcomes().at(0).kind, Outcome::Kind::done);
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, ACancelRestoresTheRecordedOrderAndFailsTheRunner) {
  const Assignment before = topic().assignment;
  const auto operators = start_drain();
  const auto cancel = cluster.start(plan_recorded_cancellation({}, *cluster.read_cluster()));
  while (!topic().moving.empty()) cluster.step({cancel.get(), operators.get()});
  finish({cancel.get(), operators.get()});
  for (const Outcome& outcome : cancel->outcomes())
    EXPECT_TRUE(outcome.succeeded()) << outcome.detail;
  EXPECT_THAT(operators->outcomes().at(0).detail, HasSubstr("was cancelled"));
  EXPECT_EQ(topic().assignment, before);
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, ADrainMovesOtherPartitionsOfATopicThatIsBeingMoved) {
  const auto slow = cluster.start(cluster.plan(
      declared("{name: a, replicaAssignment: [[5, 2], [2, 1], [3, 4]]}"), as("team", 300)));
  cluster.step({slow.get()}, 20);
  const Plan plan = drain(3, as("ops"));
  ASSERT_EQ(outline(plan), "reassign a");
  const auto urgent = cluster.start(plan);
  cluster.step({slow.get(), urgent.get()}, 20);
  EXPECT_EQ(topic().moving.size(), 2U);
  EXPECT_THAT(topic().config["leader.replication.throttled.replicas"], "0:1,0:2,2:3,2:4");
  EXPECT_EQ(rate_of(1), "300");
  EXPECT_EQ(rate_of(3), "5000");
  finish({slow.get(), urgent.get()});
  EXPECT_EQ(urgent->outcomes().at(0).kind, Outcome::Kind::done) << urgent->outcomes()[0].detail;
  cluster.state.store_entries.erase("owners/a");
  cluster.state.store_entries.erase("placements/a");
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, ADrainDoesNotMakeAPostponedChangeOfReplicationFactor) {
  const auto operators = start_drain();
  PlanOptions options = as("team");
  options.settings.drain = {3};
  const Plan plan = cluster.plan(
      declared("{name: a, replicationFactor: 1, config: {segment.ms: 600000}}"), options);
  std::vector<Move> moves;
  for (const Action& action : plan.actions()) {
    if (const auto* reassign = std::get_if<Reassign>(&action)) moves = reassign->moves;
  }
  ASSERT_EQ(moves.size(), 1U) << outline(plan);
  EXPECT_EQ(moves.front().to.size(), 2U);
}

TEST_F(MoveOwnersTest, AMoveThatNeverStartedIsDropped) {
  topic().config["min.insync.replicas"] = "2";
  topic().assignment[0] = {1, 2, 3};
  cluster.health("a", 0).in_sync = {1, 2};
  const Plan plan{.changes = {{topic_key("a"),
                               ChangeKind::update,
                               {Reassign{"a", topic().identity, {{0, {1, 2, 3}, {3}}}}}}}};
  EXPECT_THAT(cluster.run(plan).at(0).detail, HasSubstr("nothing was moved"));
  EXPECT_THAT(cluster.state.store_entries, ::testing::IsEmpty());
}

TEST_F(MoveOwnersTest, AResumedMoveHasOnlyTheWaiversThatWereRecorded) {
  MoveEntry entry{.identity = topic().identity, .moves = {{0, {1, 2}, {2}}}, .owner = "ops"};
  const auto resumed = [&] {
    cluster.state.store_entries["moves/a"] = encode(entry);
    return outline(cluster.plan({}, as("ops")));
  };
  EXPECT_EQ(resumed(), "reassign a; refuse a reduce-replication");
  entry.allowed = {"reduce-replication"};
  EXPECT_EQ(resumed(), "reassign a");
  topic().config["min.insync.replicas"] = "2";
  EXPECT_EQ(resumed(), "reassign a; refuse a min-isr");
}

TEST_F(MoveOwnersTest, EachPartitionHasItsOwnResult) {
  // Like Kafka, it takes the partitions that it can.
  cluster.intercept = [&](const Write& write, const auto& make) {
    const auto* start = std::get_if<Reassign>(&write);
    if (!start || start->moves.back().partition != 1) return make();
    Reassign taken = *start;
    taken.moves.pop_back();
    cluster.store(taken);
    return WriteOutcome{WriteOutcome::Kind::rejected, "not that one"};
  };
  const auto executor = cluster.start(drain(1, as("ops")));
  cluster.step({executor.get()}, 20);
  EXPECT_EQ(topic().config["leader.replication.throttled.replicas"], "0:1,0:2");
  EXPECT_TRUE(cluster.state.store_entries.contains("moves/a"));
  finish({executor.get()});
  const Outcome& outcome = executor->outcomes().at(0);
  EXPECT_THAT(outcome.detail, HasSubstr("not that one; 1 of 2 partitions moved"));
  EXPECT_EQ(outcome.partitions.at(0).kind, PartitionOutcome::Kind::moved);
  EXPECT_EQ(outcome.partitions.at(1).kind, PartitionOutcome::Kind::failed);
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, ACancelDoesNotHandLeadershipBackToABrokerThatKeepsFewerRecords) {
  for (BrokerId id = 1; id <= 5; ++id) {
    cluster.static_configs[id] = {{"log.cleanup.policy", "delete"},
                                  {"log.retention.ms", id == 1 ? "1000" : "2000"}};
  }
  const auto operators = start_drain();
  const auto cancel = cluster.start(plan_recorded_cancellation({}, *cluster.read_cluster()));
  while (!topic().moving.empty()) cluster.step({cancel.get()});
  finish({cancel.get(), operators.get()});
  EXPECT_EQ(topic().assignment[0], (Replicas{2, 1}));
  EXPECT_THAT(cancel->outcomes().back().detail, HasSubstr("broker 1 keeps fewer records"));
  expect_nothing_left();
}

TEST_F(MoveOwnersTest, ACancelSparesTheMoveThatFollowedTheOneItWasMeantFor) {
  const auto operators = start_drain();
  const Plan stale = plan_recorded_cancellation({}, *cluster.read_cluster());
  EXPECT_THAT(stale.warnings.at(0).message, HasSubstr("the owner 'ops' moves 'a' again"));
  topic().moving[0] = {4, 5};
  EXPECT_THAT(cluster.run(stale).at(1).detail, HasSubstr("partition 0 has begun another move"));
  EXPECT_TRUE(topic().moving.contains(0));
}

TEST_F(MoveOwnersTest, ADrainDoesNotCountOnAMoveThatAnotherRunHasYetToStart) {
  const auto operators = start_drain();
  topic().assignment = {{2, 5}, {2, 1}, {3, 4, 5}};
  topic().moving = {{2, {3, 5}}};
  EXPECT_EQ(outline(drain(1, as("team"))), "refuse a busy");
}

TEST_F(MoveOwnersTest, ThrottleListsStayWithinKafkasLimit) {
  add_topic(cluster.state, "wide", Assignment(1750, {1, 1001, 1002, 1003, 1004}));
  for (BrokerId id = 1001; id <= 1004; ++id) cluster.state.brokers[id];
  cluster.tick();
  cluster.run(drain(1, as("ops")), {.wait = false, .moves = {1000, 1000}});
  const TopicState& wide = cluster.state.topics["wide"];
  EXPECT_GT(wide.moving.size(), 500U);
  EXPECT_LE(wide.config.at("leader.replication.throttled.replicas").size(), max_throttle_list_size);
}

TEST_F(MoveOwnersTest, AMoveOfUnknownSizeSaysWhatItWaitsForAndEndsAtALimit) {
  const auto executor = cluster.start(drain(1, as("ops")), {.timeout = std::chrono::seconds(4)});
  cluster.step({executor.get()}, 60);
  EXPECT_THAT(executor->progress().notice, ::testing::Optional(HasSubstr("will give up after 8m")));
  cluster.step({executor.get()}, 480);
  EXPECT_THAT(executor->outcomes().at(0).detail,
              HasSubstr("stalled for 8m: waiting for the replicas of a-0"));
}

TEST_F(MoveOwnersTest, ItBacksOffWhileOtherPartitionsAreOutOfSyncAndRecovers) {
  add_topic(cluster.state, "busy", {{3, 4, 5}}, {{"min.insync.replicas", "2"}});
  add_topic(cluster.state, "wide", Assignment(40, {1}));
  cluster.tick();
  const auto executor = cluster.start(drain(1, as("ops")), {.moves = {.partitions = 4}});
  // Finishes the running copies, and returns how many start in their place.
  const auto next_copies = [&](const Replicas& in_sync) {
    cluster.health("busy", 0).in_sync = in_sync;
    cluster.step({executor.get()}, 25);
    cluster.copying_works = true;
    cluster.tick();
    cluster.copying_works = false;
    cluster.step({executor.get()}, 25);
    return cluster.state.topics["wide"].moving.size() + topic().moving.size();
  };
  EXPECT_EQ(next_copies({3, 4, 5}), 4U);
  EXPECT_EQ(next_copies({3, 4}), 1U);
  EXPECT_THAT(executor->progress().notice, ::testing::Optional(HasSubstr("fewer copies")));
  EXPECT_EQ(next_copies({3}), 0U);
  EXPECT_THAT(executor->progress().notice,
              ::testing::Optional(HasSubstr("below min.insync.replicas: busy-0")));
  EXPECT_EQ(next_copies({3, 4, 5}), 4U);
}

TEST_F(MoveOwnersTest, WhileItHoldsBackTheListsNameNoFinishedMove) {
  cluster.state.topics.erase("a");
  add_topic(cluster.state, "busy", {{3, 4, 5}}, {{"min.insync.replicas", "2"}});
  const TopicState& wide = add_topic(cluster.state, "wide", Assignment(8, {1}));
  cluster.tick();
  const auto executor = cluster.start(drain(1, as("ops")), {.moves = {.partitions = 4}});
  cluster.step({executor.get()}, 25);
  cluster.health("busy", 0).in_sync = {3};
  cluster.step({executor.get()}, 25);
  ASSERT_FALSE(wide.config.empty());

  // The copies are seen to end between two of the runner's regular decisions.
  cluster.copying_works = true;
  cluster.tick();
  executor->step(Instant(Duration(cluster.wall_clock() + 100)));
  cluster.step({executor.get()}, 25);
  EXPECT_EQ(wide.config, ConfigMap());
}

TEST_F(MoveOwnersTest, ADaemonsMoveSurvivesACommitAndADrainOvertakesIt) {
  FakeDaemonPorts ports;
  Daemon daemon({cluster.backend(), ports, ports, nullptr, &ports}, {.executor = one_at_a_time()});
  Duration elapsed{};
  const auto run_for = [&](Duration time) {
    for (const Duration end = elapsed + time; elapsed < end; elapsed += Duration(250))
      daemon.step(Instant() + std::chrono::hours(1) + elapsed, WallTime() + elapsed);
  };
  add_topic(cluster.state, "b", {{5}});
  cluster.tick();
  const Desired wider = declared("{name: a, replicaAssignment: [[1, 2, 3], [2, 1, 3], [3, 4, 1]]}");
  ports.commit(wider);
  run_for(std::chrono::seconds(20));
  const MoveEntry entry = *find_move_entry(cluster.state.store_entries, "a");
  const TopicState before = topic();

  ports.commit(wider, {.drain = {5}, .throttle = 1 << 30});
  run_for(std::chrono::seconds(20));
  MoveEntry after = *find_move_entry(cluster.state.store_entries, "a");
  after.claimed_at = entry.claimed_at;
  EXPECT_EQ(encode(after), encode(entry));
  EXPECT_EQ(topic(), before);
  EXPECT_EQ(cluster.state.topics["b"].moving.size(), 1U);

  daemon.shut_down();
  EXPECT_TRUE(heartbeats(cluster.state).empty());
}

}  // namespace
}  // namespace topickeeper::testing

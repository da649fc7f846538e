#include <gmock/gmock.h>

#include "cluster/store/throttles.h"
#include "planner/commands/cancel.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {
namespace {

using ::testing::HasSubstr;

const ConfigMap their_list = {{"leader.replication.throttled.replicas", "9:9"}};
const ConfigMap their_rate = {{"leader.replication.throttled.rate", "7"}};

class ReassignmentTest : public ::testing::Test {
 protected:
  ReassignmentTest() { reset(); }

  void reset() {
    cluster.state = cluster_in_racks("abcc");
    add_topic(cluster.state, "a", {{1, 2}, {2, 3}, {3, 1}, {3, 2}}, their_list);
    add_topic(cluster.state, "b", {{3}, {1}});
    cluster.broker_configs = {{"1", their_rate}};
    cluster.reset_health();
  }

  // The wave ends after the run has exited, so its throttles stay.
  void leave_after_one_wave(const std::string& topics) {
    cluster.copying_works = false;
    cluster.run(cluster.plan(declared(topics)), {.wait = false, .moves = {.partitions = 1}});
    cluster.copying_works = true;
    cluster.tick();
  }

  void expect_nothing_left_behind() {
    EXPECT_TRUE(cluster.state.store_entries.empty());
    EXPECT_EQ(cluster.state.topics["a"].config, their_list);
    EXPECT_EQ(cluster.state.topics["b"].config, ConfigMap());
    for (const auto& [broker, config] : cluster.broker_configs) {
      EXPECT_EQ(config, broker == "1" ? their_rate : ConfigMap()) << broker;
    }
  }

  FakeCluster cluster{State()};
  const PlanOptions drain{.settings = {.drain = {3}}};
  const ExecutorOptions one_by_one{.moves = {.partitions = 1}};
};

struct Killed : std::exception {};

TEST_F(ReassignmentTest, AfterAKillAtAnyWriteTheNextRunFinishesAndRestoresThrottles) {
  for (int survives = 0;; ++survives) {
    SCOPED_TRACE(survives);
    reset();
    int left = survives;
    cluster.intercept = [&](const Write&, const auto& make) {
      if (left-- == 0) throw Killed();
      return make();
    };
    bool killed = false;
    try {
      cluster.run(cluster.plan({}, drain), one_by_one);
    } catch (const Killed&) {
      killed = true;
    }
    cluster.intercept = nullptr;
    cluster.step({}, 2 * heartbeat_lifetime / std::chrono::seconds(1));
    // After the heartbeat and both move entries, the next run needs no flag to finish the drain.
    for (const Outcome& outcome :
         cluster.run(cluster.plan({}, survives < 3 ? drain : PlanOptions()))) {
      EXPECT_EQ(outcome.kind, Outcome::Kind::done) << outcome.detail;
    }
    EXPECT_EQ(outline(cluster.plan({}, drain)), "");
    EXPECT_EQ(cluster.health("a", 2).leader, cluster.state.topics["a"].assignment[2].front());
    expect_nothing_left_behind();
    if (killed) continue;
    EXPECT_GT(survives, 20);
    break;
  }
}

TEST_F(ReassignmentTest, WavesStayWithinTheirLimitAndAreThrottledFirst) {
  int waves = 0;
  cluster.intercept = [&](const Write& write, const auto& make) {
    WriteOutcome outcome = make();
    if (const auto* start = std::get_if<Reassign>(&write)) {
      ++waves;
      EXPECT_EQ(cluster.state.topics["a"].moving.size() + cluster.state.topics["b"].moving.size(),
                1U);
      const Move& move = start->moves.at(0);
      const std::string destination = std::to_string(move.added().at(0));
      EXPECT_EQ(cluster.broker_configs[destination]["follower.replication.throttled.rate"],
                "52428800");
      EXPECT_THAT(
          cluster.state.topics[start->topic].config["follower.replication.throttled.replicas"],
          HasSubstr(fmt::format("{}:{}", move.partition, destination)));
    }
    return outcome;
  };
  cluster.run(cluster.plan({}, drain), one_by_one);
  EXPECT_EQ(waves, 4);
}

TEST_F(ReassignmentTest, AMoveThatKafkaRejectsIsCleanedUp) {
  cluster.intercept = [](const Write& write, const auto& make) {
    return std::holds_alternative<Reassign>(write)
               ? WriteOutcome{WriteOutcome::Kind::rejected, "forbidden"}
               : make();
  };
  for (const Outcome& outcome : cluster.run(cluster.plan({}, drain)))
    EXPECT_THAT(outcome.detail, HasSubstr("forbidden"));
  expect_nothing_left_behind();
}

TEST_F(ReassignmentTest, AFailedCleanUpIsNotClaimedAndTheNextRunDoesIt) {
  cluster.intercept = [](const Write& write, const auto& make) {
    const auto* alter = std::get_if<AlterConfig>(&write);
    const bool clears = alter && alter->resource == broker_key(2) && !alter->changes[0].to;
    return clears ? WriteOutcome{WriteOutcome::Kind::retry, "broker 2 does not answer"} : make();
  };
  EXPECT_THAT(cluster.run(cluster.plan({}, drain)),
              ::testing::Contains(::testing::AllOf(
                  ::testing::Field(&Outcome::kind, Outcome::Kind::failed),
                  ::testing::Field(&Outcome::detail, HasSubstr("broker 2 does not answer")))));
  cluster.intercept = nullptr;
  cluster.run(cluster.plan({}));
  expect_nothing_left_behind();
}

TEST_F(ReassignmentTest, ARateThatAnOperatorChangedMeanwhileStays) {
  cluster.run(cluster.plan(declared("{name: b, replicaAssignment: [[2], [1]]}")), {.wait = false});
  cluster.broker_configs["2"]["leader.replication.throttled.rate"] = "123";
  cluster.run(cluster.plan({}));
  EXPECT_EQ(cluster.broker_configs["2"], (ConfigMap{{"leader.replication.throttled.rate", "123"}}));
}

TEST_F(ReassignmentTest, NoStepGoesBelowMinInSyncReplicas) {
  add_topic(cluster.state, "c", {{1, 2, 3}}, {{"min.insync.replicas", "2"}});
  cluster.tick();
  cluster.health("c", 0).in_sync = {1, 2};
  const Plan plan =
      cluster.plan(declared("{name: c, replicaAssignment: [[1, 3]], config: {min.insync.replicas: "
                            "2}, allow: [reduce-replication]}"));
  EXPECT_THAT(cluster.run(plan).at(0).detail, HasSubstr("min.insync.replicas is 2"));
  EXPECT_EQ(cluster.state.topics["c"].assignment, (Assignment{{1, 2, 3}}));
}

TEST_F(ReassignmentTest, ARevertedManifestDropsTheMovesNotYetStarted) {
  cluster.run(cluster.plan(declared("{name: b, replicaAssignment: [[2], [2]]}")),
              {.wait = false, .moves = {.partitions = 1}});
  const Desired reverted = declared("{name: b, replicaAssignment: [[3], [1]]}");
  const Plan plan = cluster.plan(reverted);
  EXPECT_EQ(std::get<Reassign>(plan.changes.at(0).actions.at(0)).moves,
            (std::vector<Move>{{0, {2}, {3}}}));
  cluster.run(plan);
  expect_nothing_left_behind();
}

TEST_F(ReassignmentTest, ADrainIsNotCompleteWhileATopicIsUnreadableOrMovingAway) {
  cluster.state.topics.clear();
  add_topic(cluster.state, "damaged", {}).unreadable = "not JSON";
  add_topic(cluster.state, "theirs", {{1, 3}}).moving = {{0, {1}}};
  EXPECT_EQ(outline(cluster.plan({}, drain)), "refuse damaged unreadable; refuse theirs busy");
}

TEST_F(ReassignmentTest, AConcurrentRunLeavesTheFirstOnesStoreEntryAndThrottlesAlone) {
  const Plan concurrent = cluster.plan(declared("{name: b, replicaAssignment: [[4], [1]]}"));
  cluster.copying_works = false;
  cluster.run(cluster.plan(declared("{name: b, replicaAssignment: [[2], [1]]}")), {.wait = false});
  const State before = cluster.state;
  EXPECT_EQ(cluster.run(concurrent).at(0).kind, Outcome::Kind::failed);
  EXPECT_EQ(cluster.state.store_entries, before.store_entries);
  EXPECT_EQ(cluster.state.topics, before.topics);
}

TEST_F(ReassignmentTest, AJobThatStallsBetweenWavesKeepsItsStoreEntryButNoThrottle) {
  const Plan plan = cluster.plan(declared("{name: b, replicaAssignment: [[2], [4]]}"));
  cluster.state.brokers.erase(4);
  EXPECT_THAT(cluster.run(plan).at(0).detail, HasSubstr("broker 4 is down"));
  EXPECT_EQ(cluster.state.store_entries.erase("moves/b"), 1U);
  expect_nothing_left_behind();
}

TEST_F(ReassignmentTest, ARefusalOfTheNextMoveDoesNotHoldUpTheCleanUp) {
  for (const char* refused : {"[[9], [1]]", "[[4], [1], [9]]"}) {
    SCOPED_TRACE(refused);
    reset();
    leave_after_one_wave("{name: b, replicaAssignment: [[2], [1]]}");
    const Plan plan =
        cluster.plan(declared(fmt::format("{{name: b, replicaAssignment: {}}}", refused)));
    EXPECT_EQ(outline(plan), "reassign b; refuse b placement");
    cluster.run(plan);
    EXPECT_EQ(cluster.state.topics["b"].assignment, (Assignment{{2}, {1}}));
    expect_nothing_left_behind();
  }
}

TEST_F(ReassignmentTest, AMoveThatWaitsForABrokerKeepsItsStoreEntryButNoThrottle) {
  leave_after_one_wave("{name: b, replicaAssignment: [[2], [4]]}");
  cluster.stop_broker(4);
  cluster.run(cluster.plan({}));
  EXPECT_EQ(cluster.state.store_entries.erase("moves/b"), 1U);
  expect_nothing_left_behind();
}

// One run sets a broker's rate while another restores it. Their writes are interleaved in every
// possible order. Each run reads just before its first write, stops at a stale write, and may die
// after any write.
TEST_F(ReassignmentTest, NoOrderOfSettingAndRestoringLeavesAThrottleWithoutAStoreEntry) {
  const ResourceKey broker = broker_key(2);
  const auto read = [&] {
    return *cluster.read_resources(std::array{broker, throttle_entry_key(broker)});
  };

  const auto setting = [&] {
    return throttle_broker(2, 1000, ExistingRate::replace, read())->in_order();
  };
  const auto restoring = [&] {
    return writes_to_restore(*restore_throttles(broker, read())).in_order();
  };
  constexpr int turns = 8;
  for (int order = 0; order < 1 << turns; ++order) {
    reset();
    cluster.store(setting().front());
    std::array<std::optional<std::vector<Write>>, 2> runs;
    for (int turn = 0; turn < turns; ++turn) {
      const int who = order >> turn & 1;
      auto& run = runs.at(who);
      if (!run) {
        run = who == 0 ? setting() : restoring();
      } else if (!run->empty()) {
        const bool made =
            cluster.write({&run->front(), 1}).front().kind == WriteOutcome::Kind::accepted;
        run->erase(run->begin(), made ? run->begin() + 1 : run->end());
      }
      ASSERT_TRUE(cluster.broker_configs["2"].empty() || !cluster.state.store_entries.empty())
          << order;
    }
    cluster.run(cluster.plan({}));
    expect_nothing_left_behind();
  }
}

TEST_F(ReassignmentTest, SettingAThrottleAgainDoesNotGrowItsStoreEntry) {
  const ResourceKey entry = throttle_entry_key(broker_key(2));
  const auto throttle = [&] {
    return *throttle_broker(2, 1000, ExistingRate::replace,
                            *cluster.read_resources(std::array{broker_key(2), entry}))
                ->store_entry;
  };
  cluster.store(throttle());
  EXPECT_EQ(throttle().to->size(), throttle().from->size());
}

TEST_F(ReassignmentTest, ATopicThatHasGoneIsNotThrottled) {
  EXPECT_FALSE(throttle_topic("gone", {{0, {1}, {2}}}, {}, cluster.state).value().config);
}

class AdminReassignmentTest : public ::testing::Test {
 protected:
  AdminReassignmentTest() {
    add_topic(cluster.state, "a", {{1}});
    cluster.tick();
    cluster.copying_works = false;
    cluster.run(cluster.plan(declared("{name: a, replicaAssignment: [[2]]}")), {.wait = false});
  }

  FakeCluster cluster{cluster_in_racks(), BackendKind::admin};
};

TEST_F(AdminReassignmentTest, AKillJustAfterACancelDoesNotStartTheMoveAgain) {
  cluster.intercept = [](const Write& write, const auto& make) {
    WriteOutcome outcome = make();
    if (std::holds_alternative<CancelMoves>(write)) throw Killed();
    return outcome;
  };
  EXPECT_THROW(cluster.run(plan_cancellation({{"a", {{0, {}}}}}, *cluster.read_cluster())), Killed);
  cluster.intercept = nullptr;
  cluster.copying_works = true;
  cluster.run(cluster.plan({}));
  EXPECT_EQ(cluster.state.topics["a"].assignment, Assignment{{1}});
  EXPECT_TRUE(cluster.state.store_entries.empty());
}

TEST_F(AdminReassignmentTest, AMoveIsNotCancelledWhileItsStoreEntryCannotBeChanged) {
  cluster.intercept = [](const Write& write, const auto& make) {
    return std::holds_alternative<PutStoreEntry>(write) ? WriteOutcome{WriteOutcome::Kind::rejected}
                                                        : make();
  };
  cluster.run(plan_cancellation({{"a", {{0, {}}}}}, *cluster.read_cluster()));
  EXPECT_FALSE(cluster.state.topics["a"].moving.empty());
}

TEST_F(AdminReassignmentTest, AThrottleThatNoReadShowsYetIsClearedAllTheSame) {
  State lagging = *cluster.read_cluster();
  lagging.topics["a"].config.clear();
  cluster.store(restore_throttles(topic_key("a"), lagging).value().config.value());
  EXPECT_EQ(cluster.state.topics["a"].config, ConfigMap());
}

TEST_F(AdminReassignmentTest, AThrottleKeepsItsStoreEntryIfItsTopicOnlyLookedGone) {
  State lagging = *cluster.read_cluster();
  lagging.topics.erase("a");
  const auto outcomes = cluster.run(
      {.changes = {{.resource = topic_key("a"),
                    .actions = {RestoreThrottles{topic_key("a"),
                                                 *restore_throttles(topic_key("a"), lagging)}}}}});
  EXPECT_TRUE(outcomes.at(0).is_error());
  EXPECT_TRUE(cluster.state.store_entries.contains("throttles/topic.a"));
}

TEST_F(AdminReassignmentTest, TheThrottleEntryOfATopicThatStaysGoneIsRemoved) {
  cluster.state.topics.erase("a");
  cluster.run(cluster.plan({}));
  EXPECT_TRUE(cluster.state.store_entries.empty());
}

TEST_F(ReassignmentTest, ADrainListsWhatItLeavesBehind) {
  add_topic(cluster.state, "__consumer_offsets", {{3}});
  add_topic(cluster.state, "wide", {{1, 2, 3, 4}});
  cluster.tick();
  EXPECT_EQ(outline(cluster.plan(declared("{name: b, replicaAssignment: [[3], [1]]}"), drain)),
            "reassign a; refuse __consumer_offsets internal-moves; refuse b placement; refuse wide "
            "placement");
}

}  // namespace
}  // namespace topickeeper::testing

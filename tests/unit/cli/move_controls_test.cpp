#include "cluster/resources/entities.h"
#include "cluster/store/recorded_moves.h"
#include "spec/reassignment_file.h"
#include "tests/unit/cli/command_fixture.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

// Draining broker 2 moves `orders` from [[1, 2], [2, 3]] to brokers 1 and 3.
class MoveControls : public CommandTest {
 protected:
  // Leaves one partition moving and one not started, with no runner.
  void abandon_drain(const std::string& more_flags = "") {
    cluster.copying_works = false;
    const CommandOutput output = run(
        "apply --yes --drain 2 --owner ops --throttle 1MiB --max-moves 1 --no-wait" + more_flags);
    ASSERT_EQ(output.exit, 0) << output.out << output.err;
    ASSERT_EQ(orders().moving.size(), 1);
  }

  // Makes the runner of the recorded move look alive for that long.
  void beat(Duration lifetime) {
    const int64_t now = epoch_ms(std::chrono::system_clock::now());
    cluster.state.store_entries[heartbeat_entry_key(entry().runner.value()).name] =
        encode(HeartbeatEntry{now + lifetime.count()});
  }

  TopicState& orders() { return cluster.state.topics.at("orders"); }
  MoveEntry entry() const { return move_entries_of(cluster.state, "orders").at(0); }
  bool is_recorded() const { return !recorded_moves(cluster.state, 0).empty(); }

  std::string broker_rate() {
    const State state = *cluster.read_resources(std::array{broker_key(3)});
    return value_in(state.config_of(broker_key(3)).value_or(ConfigMap()),
                    "follower.replication.throttled.rate")
        .value_or("none");
  }

  bool is_drained() {
    return orders().moving.empty() && brokers_in(orders().assignment) == brokers_in({{1, 3}});
  }

  const Assignment original = {{1, 2}, {2, 3}};
  const std::string rollback =
      to_reassignment_file({{"orders", {{0, {Replicas{1, 2}}}, {1, {Replicas{2, 3}}}}}});
};

TEST_F(MoveControls, SayWhenNothingIsRecorded) {
  for (const std::string action : {"--cancel", "--resume", "--throttle 1MiB"}) {
    const CommandOutput all = run("reassign " + action);
    EXPECT_EQ(all.exit, 0) << action;
    EXPECT_EQ(all.out, "No moves are recorded.\n");
    EXPECT_THAT(run("reassign --output json " + action).out, HasSubstr(R"("actions": [])"));
    const CommandOutput one = run("reassign --topic orders " + action);
    EXPECT_EQ(one.exit, 1) << action;
    EXPECT_THAT(one.err, HasSubstr("no move of 'orders' is recorded"));
  }
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(MoveControls, NeverSucceedOnEntriesThatCannotBeRead) {
  cluster.state.store_entries["moves/orders"] = "{";
  EXPECT_THAT(run("reassign --list").out, HasSubstr("orders: its record is damaged"));
  for (const std::string action : {"--cancel", "--resume", "--throttle 1MiB"}) {
    const CommandOutput one = run("reassign --topic orders " + action);
    EXPECT_EQ(one.exit, 1) << action;
    EXPECT_THAT(one.err, HasSubstr("moves/orders is damaged"));
    EXPECT_EQ(run("reassign " + action).exit, 3) << action;
  }
  cluster.state.store_entries.clear();
  cluster.state.store_denied = "not authorized";
  EXPECT_EQ(run("reassign --cancel").exit, 1);
}

TEST_F(MoveControls, ListShowsTheOwnerTheRateAndWhatHasNotStarted) {
  abandon_drain();
  const std::string listed = run("reassign --list").out;
  EXPECT_THAT(listed, StartsWith("Current partition reassignments:\norders-"));
  EXPECT_THAT(listed, HasSubstr("\norders: owner: ops. throttle: 1MiB/s. runner: stopped. "
                                "partitions: 0 moved, 1 moving, 1 not started.\n  orders-"));
  beat(heartbeat_lifetime);
  EXPECT_THAT(run("reassign --list").out, HasSubstr("runner: alive."));
}

TEST_F(MoveControls, ThrottleChangesTheRateAndStartsNothing) {
  abandon_drain();
  const CommandOutput output = run("reassign --throttle 2MiB");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr("~ throttle = 1MiB/s -> 2MiB/s"));
  EXPECT_THAT(output.out, HasSubstr("The moves of 1 topic now have the throttle 2MiB/s."));
  EXPECT_THAT(output.out, Not(HasSubstr("record")));
  EXPECT_EQ(broker_rate(), "2097152");
  EXPECT_EQ(entry().owner, "ops");
  EXPECT_EQ(orders().moving.size(), 1);
}

TEST_F(MoveControls, CancelClearsUpEvenWithNoWait) {
  abandon_drain();
  const CommandOutput output = run("reassign --cancel --topic orders --no-wait");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr("- move of partition 0 = [1, 2] -> "));
  EXPECT_THAT(output.out, HasSubstr("Cancelled the moves of 2 partitions."));
  EXPECT_EQ(orders().assignment, original);
  EXPECT_EQ(broker_rate(), "none");
  EXPECT_FALSE(is_recorded());
}

TEST_F(MoveControls, OnlyTheFlagOrItsVariableReplacesTheRecordedRate) {
  abandon_drain();
  write("settings.yaml", "throttle: 3MiB\n");
  const std::string plan = "plan --drain 2 --owner ops --settings @settings.yaml";
  EXPECT_THAT(run(plan).out, HasSubstr("at up to 1MiB/s"));
  EXPECT_THAT(run(plan + " --throttle 2MiB").out, HasSubstr("at up to 2MiB/s"));
  environment["TOPICKEEPER_THROTTLE"] = "4MiB";
  EXPECT_THAT(run(plan).out, HasSubstr("at up to 4MiB/s"));
}

TEST_F(MoveControls, ResumeFinishesAnotherOwnersMove) {
  abandon_drain();
  ASSERT_EQ(run("reassign --resume --no-wait --max-moves 1").exit, 0);
  EXPECT_EQ(broker_rate(), "1048576");
  ASSERT_EQ(run("reassign --resume --no-wait --max-moves 1 --throttle 2MiB").exit, 0);
  EXPECT_EQ(broker_rate(), "2097152");
  cluster.copying_works = true;
  cluster.tick();
  EXPECT_EQ(run("reassign --resume").exit, 0);
  EXPECT_TRUE(is_drained());
  EXPECT_FALSE(is_recorded());
}

TEST_F(MoveControls, ApplyWaitsForTheHeartbeatOfAKilledRunAndPlanDoesNot) {
  abandon_drain();
  cluster.copying_works = true;
  cluster.tick();
  beat(heartbeat_lifetime);
  EXPECT_EQ(run("plan --drain 2 --owner ops").err, "");
  beat(std::chrono::seconds(2));
  const CommandOutput output = run("apply --yes --drain 2 --owner ops");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.err, StartsWith("Waiting up to "));
  EXPECT_TRUE(is_drained());
}

TEST_F(MoveControls, VerifySeesATopicsSecondEntry) {
  cluster.state.store_entries[move_entry_key("orders", 1).name] =
      encode(MoveEntry{.identity = orders().identity, .moves = {{0, {1, 2}, {1, 3}}}});
  write("m.json", to_reassignment_file({{"orders", {{0, {Replicas{1, 3}}}}}}));
  EXPECT_THAT(run("reassign --verify --reassignment-json-file @m.json").out,
              HasSubstr("orders-0 is still in progress"));
  EXPECT_EQ(orders().assignment[0], (Replicas{1, 3}));
}

TEST_F(MoveControls, TheRollbackFileUndoesASavedPlanAndOutlivesARunThatMovesNothing) {
  ASSERT_EQ(run("plan --drain 2 --out @saved").exit, 0);
  ASSERT_EQ(run("apply --yes --plan @saved --rollback-out @back.json").exit, 0);
  ASSERT_TRUE(is_drained());
  const CommandOutput again = run("apply --yes --drain 2 --rollback-out @back.json");
  EXPECT_EQ(again.out, "No changes.\n");
  EXPECT_EQ(read("back.json"), rollback);
  EXPECT_EQ(run("reassign --execute --reassignment-json-file @back.json").exit, 0);
  EXPECT_EQ(orders().assignment, original);
}

TEST_F(MoveControls, NothingChangesUnlessTheRollbackFileIsWritten) {
  const CommandOutput output = run("apply --yes --drain 2 --rollback-out @missing/back.json");
  EXPECT_EQ(output.exit, 1);
  EXPECT_THAT(output.err, HasSubstr("nothing was changed"));
  EXPECT_EQ(cluster.writes_made, 0);

  answer = [] { return "no"; };
  EXPECT_EQ(run("apply --drain 2 --rollback-out @back.json").exit, 1);
  EXPECT_EQ(read("back.json"), std::nullopt);
}

TEST_F(MoveControls, AResumedRunSavesTheRecordedReplicasAndKeepsItsOwnEarlierFile) {
  abandon_drain();
  const std::string resume =
      "apply --yes --drain 2 --owner ops --max-moves 1 --no-wait --rollback-out @back.json";
  write("back.json", to_reassignment_file({{"unrelated", {{0, {Replicas{1}}}}}}));
  ASSERT_EQ(run(resume).exit, 0);
  EXPECT_EQ(read("back.json"), rollback);

  const std::string with_finished_topic =
      to_reassignment_file({{"finished", {{0, {Replicas{2}}}}},
                            {"orders", {{0, {Replicas{1, 2}}}, {1, {Replicas{2, 3}}}}}});
  write("back.json", with_finished_topic);
  ASSERT_EQ(run(resume).exit, 0);
  EXPECT_EQ(read("back.json"), with_finished_topic);
}

TEST_F(MoveControls, ARunWithoutManifestsNeverPrunesOrDisowns) {
  declare("{name: orders, config: {retention.ms: 7d}}, {name: gone, replicaAssignment: [[1]]}");
  ASSERT_EQ(run("apply @t.yaml --yes --owner ops").exit, 0);
  cluster.state.topics.erase("gone");
  write("settings.yaml", "owner: ops\nprune: true\nallow: [delete-nonempty, delete-in-use]\n");
  for (const std::string flag : {"--replace 1=4", "--rebalance", "--drain 2"}) {
    const CommandOutput output = run("apply --yes --settings @settings.yaml " + flag);
    EXPECT_THAT(output.out, HasSubstr("nothing is pruned, since this run reads no manifests"));
    EXPECT_THAT(output.out, Not(HasSubstr("orphan")));
  }
  EXPECT_TRUE(is_drained());
  EXPECT_TRUE(cluster.state.store_entries.contains("owners/gone"));
  EXPECT_THAT(run("plan --drain 2 --owner ops").out, Not(HasSubstr("warning")));
  EXPECT_THAT(run("plan --drain 2 --only orders").out, Not(HasSubstr("warning")));
}

TEST_F(MoveControls, ADrainSaysWhatOnlyLeavesOnTheBroker) {
  const std::string out = run("plan --drain 2 --only typo").out;
  EXPECT_THAT(out, HasSubstr("--only matches no topic"));
  EXPECT_THAT(out, HasSubstr("--only leaves out 'orders', so a drained broker keeps replicas"));
}

TEST_F(MoveControls, ARollbackFileNeverFinishesTheMoveThatItIsToUndo) {
  abandon_drain(" --rollback-out @back.json");
  const int writes = cluster.writes_made;
  const CommandOutput output = run("reassign --execute --reassignment-json-file @back.json");
  EXPECT_EQ(output.exit, 3);
  EXPECT_THAT(output.out, HasSubstr("first run reassign --cancel"));
  EXPECT_EQ(cluster.writes_made, writes);
}

TEST_F(MoveControls, APausedTopicIsResumedOnlyByName) {
  abandon_drain();
  ASSERT_EQ(run("pause orders --for 1h").exit, 0);
  cluster.copying_works = true;
  const CommandOutput all = run("reassign --resume");
  EXPECT_EQ(all.exit, 3);
  EXPECT_THAT(all.out, HasSubstr("is not resumed, since it is paused"));
  EXPECT_FALSE(is_drained());
  EXPECT_EQ(run("reassign --resume --topic orders").exit, 0);
  EXPECT_TRUE(is_drained());
}

TEST_F(MoveControls, OtherRunsStillNeedManifests) {
  for (const std::string flags :
       {"--owner ops", "--drain 2 --owner ops --prune", "--drain 2 --selector team=a"})
    EXPECT_THAT(run("plan " + flags).err, HasSubstr("no manifests were given")) << flags;
  EXPECT_THAT(run("plan --drain 2 --cluster typo").err, HasSubstr("unknown cluster 'typo'"));
  EXPECT_EQ(connections, 0);
}

}  // namespace
}  // namespace topickeeper::testing

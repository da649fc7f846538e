#include "cluster/store/entries.h"
#include "tests/unit/cli/command_fixture.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

class OnCall : public CommandTest {
 protected:
  OnCall() {
    cluster.partition_bytes["orders"] = {1000, 3000};
    cluster.capacities = {{1, 10'000}, {2, 10'000}, {3, 10'000}};
    for (const BrokerId id : {1, 2, 3}) cluster.static_configs[id] = {{"min.insync.replicas", "1"}};
  }

  void expect_run(const std::string& line, int exit, const std::string& text) {
    const CommandOutput output = run(line);
    EXPECT_EQ(output.exit, exit) << line << "\n" << output.out << output.err;
    EXPECT_THAT(output.out + output.err, HasSubstr(text)) << line;
  }

  ConfigMap& overrides() { return cluster.state.topics.at("orders").config; }
};

TEST_F(OnCall, BrokersTellsLeadersFromPreferredLeaders) {
  cluster.stop_broker(1);
  cluster.tick();
  EXPECT_EQ(
      run("brokers --largest 1").out,
      R"(BROKER  RACK  STATE  REPLICAS  LEADERS  PREFERRED-LEADERS  BYTES    CAPACITY  DISK-USE
1       -     down   1         0        1                  unknown  unknown   unknown
2       b     up     2         2        1                  3.9 KiB  9.8 KiB   40%
3       c     up     1         0        0                  2.9 KiB  9.8 KiB   30%

BROKER  TOPIC   PARTITION  BYTES
2       orders  1          2.9 KiB
3       orders  1          2.9 KiB
)");
}

TEST_F(OnCall, CheckFindsEachKindOfProblem) {
  EXPECT_EQ(run("check").out, "The cluster is healthy.\n");
  write("load.json", R"({"brokers": [{"id": 2, "capacityBytes": 4400}]})");
  expect_run("check --load-file @load.json", 3, "broker 2 fills 90.9% of its disk");

  cluster.health("orders", 0).leader = 2;
  expect_run("check", 0, "next: topickeeper leader-election");
  overrides()["leader.replication.throttled.replicas"] = "0:1";
  expect_run("check", 0, "[stale-throttle]");
  cluster.state.brokers[2].rack = "a";
  expect_run("check", 0, "[rack-spread]");

  cluster.stop_broker(3);
  cluster.tick();
  expect_run("check", 3, "broker 3 is down");
  expect_run("check", 3, "partition 1 of 'orders' is under-replicated");
  overrides()["min.insync.replicas"] = "2";
  expect_run("check", 3, "[under-min-isr]");
  declare("{name: orders, config: {retention.ms: 7d, min.insync.replicas: 2}}");
  expect_run("plan @t.yaml", 0, "warning: partition 1 of 'orders' is below min.insync.replicas");
  cluster.stop_broker(2);
  cluster.tick();
  expect_run("check --output json", 3, R"("check": "offline")");
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(OnCall, CanStopCountsOnlyReplicasInSync) {
  expect_run("check --can-stop 2", 0, "Broker 2 can stop now.");
  expect_run("check --can-stop 1 --can-stop 3", 0, "Brokers 1, 3 can stop now.");
  expect_run("check --can-stop 2,3", 3, "partition 1 of 'orders' would go offline");
  expect_run("check --can-stop 9", 1, "broker 9 is neither live nor in any assignment");
  cluster.health("orders", 1).in_sync = {2};
  expect_run("check --can-stop 2", 3, "next: wait until");
  cluster.static_configs[1]["min.insync.replicas"] = "2";
  expect_run("check --can-stop 1", 3, "would be below min.insync.replicas");
}

TEST_F(OnCall, InventoryNeverCallsAnUnknownTopicUnused) {
  add_topic(cluster.state, "idle", {{1}});
  add_topic(cluster.state, "__consumer_offsets", {{1}});
  cluster.tick();
  cluster.usage["idle"] = cluster.usage["__consumer_offsets"] = {0, std::vector<std::string>()};
  const CommandOutput unused = run("inventory --empty --unread");
  EXPECT_EQ(unused.out, "TOPIC  OWNER  BYTES  RECORDS  GROUPS\nidle   -      0 B    0        -\n");
  EXPECT_THAT(unused.err, HasSubstr("what the filters ask is unknown: orders"));
}

TEST_F(OnCall, LeaderElectionRunsOnlyPreferredElections) {
  cluster.health("orders", 0).leader = 2;
  expect_run("leader-election --election-type unclean --all-topic-partitions", 1,
             "can lose records");
  expect_run("leader-election --election-type preferred --topic orders", 1, "with --partition");
  expect_run("leader-election --election-type preferred --topic orders --partition 2", 1,
             "orders-2 does not exist");
  EXPECT_EQ(cluster.writes_made, 0);
  expect_run("leader-election --election-type PREFERRED --all-topic-partitions", 0, "orders-0");
  EXPECT_EQ(cluster.health("orders", 0).leader, 1);
  expect_run("leader-election --election-type preferred --all-topic-partitions", 0, "already");
}

TEST_F(OnCall, BadBalanceInputIsRefusedBeforeConnecting) {
  write("typo.json", R"({"brokers": [{"id": 1, "capacity": 5}]})");
  write("negative.json",
        R"({"partitions": [{"topic": "a", "partition": 0, "bytesInPerSecond": -1}]})");
  write("window.yaml", "rebalance: {window: nights}");
  expect_run("plan --rebalance-by size", 1, "expected count, disk or load");
  expect_run("plan --rebalance --tolerance 5", 1, "such as 5%");
  expect_run("plan --rebalance --max-bytes lots", 1, "--max-bytes");
  expect_run("plan --rebalance --sample 10", 1, "--sample needs a duration");
  expect_run("plan --demote one", 1, "'one' is not a broker id");
  expect_run("plan --rebalance --load-file @typo.json", 1, "choose from id, capacityBytes");
  expect_run("plan --rebalance --load-file @negative.json", 1, "negative.json:1:");
  expect_run("plan --rebalance --settings @window.yaml", 1, "such as 22:00-06:00");
  EXPECT_EQ(connections, 0);
}

TEST_F(OnCall, WarnsOfWhatWouldHaveNoLastingEffect) {
  write("load.json", R"({"brokers": [{"id": 44, "capacityBytes": 5}]})");
  expect_run("brokers --load-file @load.json", 0, "not in the cluster now: broker 44");
  cluster.state.store_entries[rebalancer_entry_key().name] =
      R"({"version":1,"runner":"other","until":99999999999999})";
  expect_run("plan --drain 3", 0, "a daemon rebalances this cluster");
}

TEST_F(OnCall, ASnapshotCarriesCapacitiesAndTraffic) {
  write("load.json",
        R"({"version": 1, "brokers": [{"id": 3, "capacityBytes": 2.5e4}], "partitions": [
    {"topic": "orders", "partition": 0, "bytesInPerSecond": 1024.4, "bytesOutPerSecond": 0},
    {"topic": "orders", "partition": 1, "bytesInPerSecond": 0, "bytesOutPerSecond": null}]})");
  ASSERT_EQ(run("snapshot --load-file @load.json --out @s.json").exit, 0);
  expect_run("brokers --snapshot @s.json --output json", 0, R"("capacityBytes": 25000)");
  for (const char* heading :
       {"bytes on disk", "disk use", "bytes in a second", "bytes out a second"})
    expect_run("plan --snapshot @s.json --drain 1 --output markdown", 0, heading);
}

}  // namespace
}  // namespace topickeeper::testing

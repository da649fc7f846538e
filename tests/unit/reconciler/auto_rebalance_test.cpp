#include <gmock/gmock.h>

#include "reconciler/daemon/daemon.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/fake_daemon_ports.h"

namespace topickeeper::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;

Instant stopped_clock() { return {}; }

// A daemon with its monitor.
struct MonitoredDaemon {
  explicit MonitoredDaemon(FakeCluster& cluster)
      : monitor(cluster.backend(), {.stopwatch = stopped_clock}),
        daemon({cluster.backend(), ports, ports, nullptr, &ports, &monitor},
               {.stopwatch = stopped_clock}) {}

  std::string note() const { return ports.status.rebalance_note.value_or(""); }

  FakeDaemonPorts ports;
  ClusterMonitor monitor;
  Daemon daemon;
};

// Broker 1 holds ten times the bytes of each of the others. The time starts at midnight.
class AutoRebalance : public ::testing::Test {
 protected:
  AutoRebalance() {
    Assignment assignment;
    for (int partition = 0; partition < 60; ++partition) {
      assignment.push_back({1 + partition % 3});
      sizes().push_back(partition % 3 == 0 ? 100'000 : 10'000);
    }
    add_topic(cluster.state, "t", assignment);
    for (const BrokerId id : {1, 2, 3, 4}) cluster.capacities[id] = 100'000'000;
    cluster.tick();
  }

  void commit() {
    for (MonitoredDaemon& each : daemons) each.ports.commit(declared("{name: t}"), settings);
  }

  void run_for(Duration time) {
    for (const Duration end = elapsed + time; elapsed < end; elapsed += 500ms) {
      for (MonitoredDaemon& each : daemons) {
        each.monitor.step(Instant() + 1h + elapsed, WallTime() + elapsed);
        each.daemon.step(Instant() + 1h + elapsed, WallTime() + elapsed);
        was_out_of_sync = was_out_of_sync || !each.ports.status.drift.empty();
      }
      cluster.tick();
    }
  }

  std::vector<int64_t>& sizes() { return cluster.partition_bytes["t"]; }

  int64_t bytes_on(BrokerId id) {
    State state;
    cluster.read_disks(state);
    return state.disks.at(id).bytes;
  }

  static constexpr int64_t skewed = 2'000'000;
  static constexpr int64_t level = 840'000;

  FakeCluster cluster{cluster_in_racks("   "), BackendKind::admin};
  std::list<MonitoredDaemon> daemons;
  MonitoredDaemon& first = daemons.emplace_back(cluster);
  Settings settings{.rebalance = {.by = Objective::disk, .automatic = true}};
  Duration elapsed{};
  bool was_out_of_sync = false;
};

TEST_F(AutoRebalance, IsOffByDefault) {
  settings = {};
  commit();
  run_for(2min);
  EXPECT_EQ(cluster.writes_made, 0);
  EXPECT_EQ(first.note(), "");
  EXPECT_EQ(first.ports.status.health->brokers.at(0).bytes, skewed);
}

TEST_F(AutoRebalance, RunsOnlyInsideTheWindowAndIsNotDrift) {
  settings.rebalance.window = *parse_daily_window("00:02-00:10");
  commit();
  run_for(119s);
  EXPECT_EQ(bytes_on(1), skewed);
  EXPECT_THAT(first.note(), HasSubstr("window"));
  run_for(2min);
  EXPECT_LE(bytes_on(1), level);
  EXPECT_FALSE(was_out_of_sync);
  EXPECT_EQ(first.ports.changes.at(0).cause, ChangeCause::rebalance);
}

TEST_F(AutoRebalance, CopiesNoMoreThanFitsInTheWindow) {
  settings.rebalance.window = *parse_daily_window("23:00-00:01");
  settings.throttle = 4000;
  commit();
  run_for(2s);
  cluster.copying_works = false;
  run_for(1min);
  cluster.copying_works = true;
  run_for(5min);
  EXPECT_LT(bytes_on(1), skewed);
  EXPECT_GT(bytes_on(1), level);
}

TEST_F(AutoRebalance, WaitsForAHealthyClusterAndKeepsSyncsMeaning) {
  cluster.stop_broker(3);
  commit();
  run_for(2min);
  EXPECT_EQ(bytes_on(1), skewed);
  EXPECT_THAT(first.note(), HasSubstr("broker 3 is down"));
  EXPECT_EQ(first.ports.status.sync, DaemonStatus::Sync::in_sync);
  cluster.start_broker(3);
  run_for(2min);
  EXPECT_LE(bytes_on(1), level);
}

TEST_F(AutoRebalance, IgnoresNoiseButNotANewBroker) {
  for (size_t partition = 0; partition < sizes().size(); ++partition)
    sizes()[partition] = partition % 3 == 0 ? 11'500 : 10'000;
  commit();
  run_for(1min);
  EXPECT_TRUE(first.ports.changes.empty());
  EXPECT_THAT(first.note(), HasSubstr("nothing to move"));
  cluster.state.brokers[4];
  run_for(1min);
  EXPECT_GT(bytes_on(4), 140'000);
}

TEST_F(AutoRebalance, WaitsForTrafficToBeMeasured) {
  settings.rebalance.by = Objective::load;
  commit();
  run_for(4min);
  EXPECT_THAT(first.note(), HasSubstr("traffic to be measured"));
  EXPECT_EQ(bytes_on(1), skewed);
  run_for(3min);
  EXPECT_LE(bytes_on(1), level);
}

TEST_F(AutoRebalance, IsDoneByOneDaemonAndHandedOver) {
  MonitoredDaemon& second = daemons.emplace_back(cluster);
  commit();
  run_for(10min);
  EXPECT_LE(bytes_on(1), level);
  EXPECT_TRUE(second.ports.changes.empty());
  EXPECT_THAT(second.note(), HasSubstr("another daemon"));

  first.daemon.shut_down();
  daemons.pop_front();
  run_for(40s);
  EXPECT_THAT(second.note(), HasSubstr("nothing to move"));
}

TEST_F(AutoRebalance, IsNotDoneByAStandby) {
  first.ports.leader_term = 0;
  commit();
  run_for(2min);
  EXPECT_EQ(cluster.writes_made, 0);
}

}  // namespace
}  // namespace topickeeper::testing

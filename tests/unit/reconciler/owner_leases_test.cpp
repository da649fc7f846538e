#include "reconciler/daemon/owner_leases.h"

#include <gmock/gmock.h>

#include "reconciler/daemon/daemon.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/fake_daemon_ports.h"
#include "tests/unit/support/owners.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::IsEmpty;

const Instant lease_epoch = Instant() + 1h;

TEST(OwnerLeases, NoOwnerIsHeldTwiceAndEachIsHeldInTheEnd) {
  const std::vector<std::set<std::string>> wanted = {{"a", "b"}, {"b", "c"}, {"a", "b", "c"}};
  for (unsigned seed = 0; seed < 40; ++seed) {
    SeededRandom rng(seed);
    FakeCluster cluster(cluster_in_racks(), BackendKind::admin);
    std::vector<OwnerLeases> daemons;
    for (const char* id : {"x", "y", "z"}) daemons.emplace_back(cluster.backend(), id);
    Duration elapsed{};
    bool has_faults = true;
    const auto fault = [&](int odds) { return has_faults && rng.one_in(odds); };
    std::set<size_t> stepping;
    const auto step = [&](size_t index) {
      if (!stepping.insert(index).second) return;
      daemons[index].step(wanted[index], lease_epoch + elapsed, elapsed.count());
      stepping.erase(index);
    };
    // Another daemon takes a whole step between this one's read and its write, or after its write.
    cluster.intercept = [&](const Write& /*write*/, const auto& make) -> WriteOutcome {
      if (fault(2)) step(rng.between(0, 2));
      if (fault(5)) return {WriteOutcome::Kind::retry, "lost"};
      const WriteOutcome outcome = make();
      if (fault(2)) step(rng.between(0, 2));
      return fault(5) ? WriteOutcome{WriteOutcome::Kind::retry, "no reply"} : outcome;
    };
    std::multiset<std::string> held;
    for (int round = 0; round < 160; ++round) {
      has_faults = round < 100;
      elapsed += has_faults ? Duration(rng.between(0, 9000)) : 1s;
      step(has_faults ? rng.between(0, 2) : round % 3);
      held.clear();
      for (const OwnerLeases& daemon : daemons) held.merge(daemon.held(lease_epoch + elapsed));
      ASSERT_EQ(std::ranges::adjacent_find(held), held.end())
          << "seed " << seed << ", round " << round;
    }
    EXPECT_THAT(held, ElementsAre("a", "b", "c")) << "seed " << seed;
  }
}

class OwnersDaemons : public ::testing::Test {
 protected:
  struct Replica {
    FakeDaemonPorts ports;
    Daemon daemon;
    explicit Replica(FakeCluster& cluster)
        : daemon({cluster.backend(), ports, ports, nullptr, nullptr}, {}) {}
  };

  static void commit(Replica& replica, const std::set<std::string>& selected,
                     const ByName<std::string>& files) {
    SettingsFile settings = settings_from(
        "{kafkaVersion: '3.9', defaults: {partitions: 1, replicationFactor: 1}, "
        "owners: {a: {manifests: a, topics: a*}, b: {manifests: b, topics: b*}}}");
    settings.common.selected_owners = selected;
    replica.ports.commit(desired_of_owners(settings, files), settings.common);
  }

  void run_for(Duration time, std::initializer_list<Replica*> replicas) {
    for (const Duration end = elapsed + time; elapsed < end; elapsed += 250ms) {
      for (Replica* replica : replicas)
        replica->daemon.step(lease_epoch + elapsed, WallTime() + elapsed);
      cluster.tick();
    }
  }

  static std::set<std::string> owners_changed_by(const Replica& replica) {
    const auto owners = transformed(replica.ports.changes, &AppliedChange::owner);
    return {owners.begin(), owners.end()};
  }

  const ByName<std::string> both = {{"a", "topics: [{name: a1}]"}, {"b", "topics: [{name: b1}]"}};
  FakeCluster cluster{cluster_in_racks()};
  Replica first{cluster};
  Replica second{cluster};
  Duration elapsed{};
};

TEST_F(OwnersDaemons, OverlappingDaemonsShareTheOwnersAndTakeOverFromOneThatDies) {
  commit(first, {"a"}, both);
  commit(second, {"a", "b"}, both);
  run_for(1min, {&first, &second});
  EXPECT_THAT(owners_changed_by(first), ElementsAre("a"));
  EXPECT_THAT(owners_changed_by(second), ElementsAre("b"));
  EXPECT_FALSE(second.ports.status.owners.at(0).is_leased);

  cluster.state.topics.at("a1").config["segment.ms"] = "5000";
  run_for(15s, {&second});
  EXPECT_THAT(owners_changed_by(second), ElementsAre("b"));
  run_for(20s, {&second});
  EXPECT_THAT(cluster.state.topics.at("a1").config, IsEmpty());
}

TEST_F(OwnersDaemons, ADaemonWithoutOwnersStandsByUntilTheLeaseIsGivenUp) {
  commit(first, {"a"}, {});
  run_for(2s, {&first});
  second.ports.commit(declared("{name: a2, partitions: 1, replicationFactor: 1}"), {.owner = "a"});
  run_for(1min, {&first, &second});
  EXPECT_FALSE(cluster.state.topics.contains("a2"));
  EXPECT_FALSE(second.ports.status.leader);
  first.daemon.shut_down();
  run_for(3s, {&second});
  EXPECT_TRUE(cluster.state.topics.contains("a2"));
}

TEST_F(OwnersDaemons, TheStatusSaysWhichOwnerIsStoppedAndWhatWasApplied) {
  commit(first, {"a", "b"}, both);
  run_for(5s, {&first});
  commit(first, {"a", "b"}, {{"a", "topics: ["}, {"b", "topics: [{name: b1}, {name: b2}]"}});
  run_for(5s, {&first});
  const DaemonStatus& status = first.ports.status;
  EXPECT_EQ(status.sync, SyncState::error);
  EXPECT_EQ(status.applied_revision, "1");
  EXPECT_THAT(transformed(status.owners, &OwnerStatus::sync),
              ElementsAre(SyncState::error, SyncState::in_sync));
  EXPECT_THAT(transformed(status.owners, &OwnerStatus::applied_revision), ElementsAre("1", "2"));
}

}  // namespace
}  // namespace topickeeper::testing

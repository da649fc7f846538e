#include "cluster/traffic.h"
#include "planner/health/check.h"
#include "planner/health/partitions.h"
#include "tests/unit/support/planning.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;

constexpr int64_t megabyte = 1'000'000;

// A cluster whose partitions have sizes, and whose disks have capacities.
struct SizedCluster {
  explicit SizedCluster(std::string_view racks, int64_t capacity = 100'000 * megabyte)
      : fake(cluster_in_racks(racks), BackendKind::admin) {
    for (const auto& [id, broker] : fake.state.brokers) fake.capacities[id] = capacity;
    options.settings.rebalance.by = Objective::disk;
  }

  void add(const std::string& name, const Assignment& assignment,
           const std::vector<int64_t>& megabytes) {
    add_topic(fake.state, name, assignment);
    fake.partition_bytes[name] =
        transformed(megabytes, [](int64_t size) { return size * megabyte; });
    fake.tick();
  }

  Plan plan(const std::string& topics = "") { return fake.plan(declared(topics), options); }

  // At once, where an executor would take many steps.
  void move(const Plan& plan) {
    for (const Action& action : plan.actions()) {
      const auto& reassign = std::get<Reassign>(action);
      for (const Move& move : reassign.moves)
        fake.state.topics.at(reassign.topic).assignment[move.partition] = move.to;
    }
    fake.reset_health();
  }

  std::map<BrokerId, int64_t> held() {
    State state;
    fake.read_disks(state);
    std::map<BrokerId, int64_t> bytes;
    for (const auto& [id, disk] : state.disks) bytes[id] = disk.bytes;
    return bytes;
  }

  std::map<BrokerId, int64_t> received(const Plan& plan) const {
    std::map<BrokerId, int64_t> bytes;
    for (const Action& action : plan.actions()) {
      const auto& reassign = std::get<Reassign>(action);
      for (const Move& move : reassign.moves) {
        for (const BrokerId id : move.added())
          bytes[id] += fake.partition_bytes.at(reassign.topic)[move.partition];
      }
    }
    return bytes;
  }

  int64_t copied(const Plan& plan) const {
    int64_t total = 0;
    for (const auto& [id, bytes] : received(plan)) total += bytes;
    return total;
  }

  size_t racks_of(const Replicas& replicas) const {
    std::set<std::string> racks;
    for (const BrokerId id : replicas) racks.insert(fake.state.brokers.at(id).rack);
    return racks.size();
  }

  FakeCluster fake;
  PlanOptions options{.rebalance = true};
};

std::string warnings_of(const Plan& plan) {
  return join(transformed(plan.warnings, &Warning::message), "\n");
}

// Every broker has as many replicas, and the first has all of the large ones.
void add_skewed(SizedCluster& cluster, int brokers) {
  Assignment assignment;
  std::vector<int64_t> sizes;
  for (int partition = 0; partition < 20 * brokers; ++partition) {
    assignment.push_back({1 + partition % brokers});
    sizes.push_back(partition % brokers == 0 ? 100 : 10);
  }
  cluster.add("skewed", assignment, sizes);
}

TEST(Balance, ByDiskLevelsWhatByCountLeavesAlone) {
  SizedCluster cluster("   ");
  add_skewed(cluster, 3);
  cluster.options.settings.rebalance.by = Objective::count;
  EXPECT_EQ(outline(cluster.plan()), "");

  cluster.options.settings.rebalance.by = Objective::disk;
  const Plan plan = cluster.plan();
  cluster.move(plan);
  for (const BrokerLoad& load : plan.loads) {
    EXPECT_EQ(load.after.bytes, cluster.held().at(load.broker));
    EXPECT_NEAR(static_cast<double>(*load.after.bytes), 800.0 * megabyte, 40.0 * megabyte);
  }
  EXPECT_LE(cluster.copied(plan), 1300 * megabyte);
  EXPECT_EQ(outline(cluster.plan()), "");
}

TEST(Balance, FillsUnequalDisksEqually) {
  SizedCluster cluster("  ", 10'000 * megabyte);
  cluster.fake.capacities[2] = 30'000 * megabyte;
  cluster.add("t", Assignment(100, {1}), std::vector<int64_t>(100, 10));
  cluster.move(cluster.plan());
  EXPECT_NEAR(static_cast<double>(cluster.held().at(1)), 250.0 * megabyte, 12.5 * megabyte);
}

TEST(Balance, SaysWhatLimitsIt) {
  SizedCluster racks("aab");
  racks.add("t", {{1, 3}, {2, 3}}, {100, 100});
  EXPECT_THAT(warnings_of(racks.plan()), HasSubstr("rack 'b' have to hold 1.50 times"));

  SizedCluster huge("   ");
  huge.add("t", {{1}, {2}, {3}}, {1000, 10, 10});
  EXPECT_THAT(warnings_of(huge.plan()), HasSubstr("one huge partition, t-0"));
  EXPECT_EQ(outline(huge.plan()), "");

  SizedCluster pinned("  ");
  pinned.add("t", {{1}, {1}}, {100, 100});
  const Plan plan = pinned.plan("{name: t, paused: true}");
  EXPECT_EQ(outline(plan), "");
  EXPECT_THAT(warnings_of(plan), HasSubstr("topics that may not move"));
}

TEST(Balance, DoesNotGuessAMissingSignal) {
  SizedCluster cluster("   ");
  add_skewed(cluster, 3);
  cluster.options.settings.rebalance.by = Objective::load;
  cluster.fake.capacities.erase(2);
  const std::string warnings = warnings_of(cluster.plan());
  EXPECT_THAT(warnings, HasSubstr("traffic is unknown"));
  EXPECT_THAT(warnings, HasSubstr("capacity of broker 2 is unknown"));

  cluster.fake.partition_bytes.clear();
  EXPECT_EQ(outline(cluster.plan()), "refuse  unreadable");
}

TEST(Balance, ByLoadSpreadsHotPartitionsAndTheirLeaders) {
  SizedCluster cluster("    ");
  Assignment assignment;
  for (int partition = 0; partition < 80; ++partition) {
    const bool is_hot = partition % 2 == 0;
    assignment.push_back(is_hot ? Replicas{1, 2} : Replicas{3, 4});
    cluster.fake.state.figures.traffic["t"][partition] = {is_hot ? 1000 : 10, is_hot ? 3000 : 0};
  }
  cluster.add("t", assignment, std::vector<int64_t>(80, 10));
  EXPECT_EQ(cluster.copied(cluster.plan()), 0);

  cluster.options.settings.rebalance.by = Objective::load;
  const Plan plan = cluster.plan();
  ASSERT_EQ(plan.loads.size(), 4U);
  for (const BrokerLoad& load : plan.loads) {
    EXPECT_LE(load.after.bytes_in, 1.15 * 20'200) << load.broker;
    EXPECT_LE(load.after.bytes_out, 1.3 * 40'100) << load.broker;
    EXPECT_NEAR(static_cast<double>(*load.after.bytes), 400.0 * megabyte, 20.0 * megabyte);
  }
}

TEST(Balance, MaxBytesGoesToTheWorstBroker) {
  SizedCluster cluster("    ");
  cluster.add("a", Assignment(40, {1}), std::vector<int64_t>(40, 10));
  cluster.add("b", Assignment(24, {2}), std::vector<int64_t>(24, 10));
  cluster.options.max_bytes = 100 * megabyte;
  const Plan plan = cluster.plan();
  EXPECT_EQ(outline(plan), "reassign a");
  EXPECT_EQ(cluster.copied(plan), 100 * megabyte);
  EXPECT_THAT(warnings_of(plan), HasSubstr("--max-bytes"));
}

TEST(Balance, RackRepairsDoNotUseUpMaxBytes) {
  SizedCluster cluster("aabb");
  cluster.add("full", Assignment(90, {1}), std::vector<int64_t>(90, 10));
  cluster.add("narrow", {{3, 4}}, {100});
  cluster.options.max_bytes = 100 * megabyte;
  cluster.move(cluster.plan());
  EXPECT_EQ(cluster.held().at(1), 800 * megabyte);
}

TEST(Balance, ClosesTheLastGapToTheTolerance) {
  SizedCluster cluster("   ", 1000 * megabyte);
  cluster.fake.capacities[3] = 200 * megabyte;
  Assignment assignment(53, {1});
  assignment.resize(103, {2});
  assignment.resize(114, {3});
  cluster.add("t", assignment, std::vector<int64_t>(114, 5));
  cluster.move(cluster.plan());
  EXPECT_EQ(cluster.held().at(3), 50 * megabyte);
}

TEST(Balance, ADrainFitsWhicheverOrderItsPartitionsAreIn) {
  for (const std::vector<int64_t>& sizes : {std::vector<int64_t>{10, 20}, {20, 10}}) {
    SizedCluster cluster("   ", 100 * megabyte);
    cluster.add("others", {{1}, {2}}, {64, 74});
    cluster.add("t", {{3}, {3}}, sizes);
    cluster.options = {.settings = {.drain = {3}}};
    EXPECT_EQ(outline(cluster.plan()), "reassign t");
  }
}

TEST(Balance, DrainsIncreasesAndNewPartitionsAvoidFullDisks) {
  SizedCluster cluster("    ", 1000 * megabyte);
  cluster.add("full", {{2}}, {900});
  cluster.add("t", {{1}, {3}, {3}, {4}, {4}}, {100, 1, 1, 1, 1});
  cluster.options = {.settings = {.drain = {1}}};
  EXPECT_FALSE(cluster.received(cluster.plan()).contains(2));

  cluster.options = {};
  EXPECT_FALSE(cluster.received(cluster.plan("{name: t, replicationFactor: 2}")).contains(2));
  const Plan creation = cluster.plan("{name: n, partitions: 6, replicationFactor: 2}");
  const Assignment& placed = std::get<CreateTopic>(creation.changes.at(0).actions.at(0)).assignment;
  EXPECT_EQ(brokers_in(placed), (std::vector{1, 3, 4}));

  EXPECT_EQ(outline(cluster.plan("{name: t, replicationFactor: 4}")), "refuse t disk-full");
  cluster.options.settings.allow = {Rule::disk_full};
  const Plan allowed = cluster.plan("{name: t, replicationFactor: 4}");
  EXPECT_EQ(outline(allowed), "reassign t");
  EXPECT_TRUE(cluster.fake.run(allowed).at(0).succeeded());
}

TEST(Balance, ACopyThatNoLongerFitsIsNotStarted) {
  SizedCluster cluster("  ", 1000 * megabyte);
  cluster.add("growing", {{2}}, {0});
  cluster.add("t", Assignment(8, {1}), std::vector<int64_t>(8, 100));
  cluster.options = {.settings = {.drain = {1}}};
  const Plan plan = cluster.plan();
  ASSERT_EQ(outline(plan), "reassign t");

  cluster.fake.partition_bytes["growing"] = {300 * megabyte};
  const Outcome outcome = cluster.fake.run(plan, {.moves = {.partitions = 1}}).at(0);
  EXPECT_THAT(outcome.detail, HasSubstr("would take broker 2 past maxDiskUse"));
  EXPECT_EQ(cluster.held().at(2), 800 * megabyte);
}

TEST(Balance, ASavedPlanIsStaleOnceItWouldOverfillADisk) {
  SizedCluster cluster("  ", 1000 * megabyte);
  cluster.add("growing", {{2}}, {0});
  cluster.add("t", {{1}}, {500});
  cluster.options = {.settings = {.drain = {1}}};
  const SavedPlan saved = *decode_saved_plan(encode(save_plan(cluster.plan(), cluster.fake.state)));
  const auto staleness = [&] {
    State state = *cluster.fake.read_cluster();
    EXPECT_TRUE(
        read_required_facts(cluster.fake, cluster.fake, required_facts(saved, state, {}), state));
    return join(stale_reasons(saved, state, {}), "; ");
  };
  EXPECT_EQ(staleness(), "");
  cluster.fake.partition_bytes["growing"] = {400 * megabyte};
  EXPECT_THAT(staleness(), HasSubstr("maxDiskUse"));
}

void add_random_topics(SizedCluster& cluster, SeededRandom& random) {
  const std::vector<BrokerId> brokers = keys_of(cluster.fake.state.brokers);
  for (int topic = 0; topic < 8; ++topic) {
    const std::string name = fmt::format("t{}", topic);
    const int factor = random.between(1, 3);
    Assignment assignment(random.between(1, 12));
    std::vector<int64_t> sizes;
    for (int partition = 0; partition < count_of(assignment); ++partition) {
      assignment[partition] = random.shuffled(brokers);
      assignment[partition].resize(factor);
      sizes.push_back(random.between(0, random.one_in(6) ? 300 : 30));
      cluster.fake.state.figures.traffic[name][partition] = {
          random.between(0, random.one_in(6) ? 9000 : 300), random.between(0, 900)};
    }
    cluster.add(name, assignment, sizes);
  }
  for (const auto& [id, bytes] : cluster.held())
    cluster.fake.capacities[id] = random.one_in(4) ? bytes + 100 * megabyte : 5000 * megabyte;
}

TEST(Balance, KeepsItsConstraintsOnRandomClusters) {
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    SeededRandom random(seed);
    SizedCluster cluster(random.pick<std::string>({"abcabc", "aabbc", "aaab", "     ", "abcd"}));
    add_random_topics(cluster, random);
    cluster.options.settings.rebalance.by =
        random.pick<Objective>({Objective::count, Objective::disk, Objective::load});
    if (random.one_in(4)) cluster.options.max_bytes = random.between(0, 500) * megabyte;
    if (random.one_in(4)) cluster.options.settings.drain = {1};

    const Plan plan = cluster.plan("{name: t0, paused: true}");
    EXPECT_LE(cluster.copied(plan), cluster.options.max_bytes.value_or(INT64_MAX));
    for (const auto& [id, bytes] : cluster.received(plan)) {
      EXPECT_TRUE(bytes == 0 ||
                  100 * (cluster.held().at(id) + bytes) <= 85 * cluster.fake.capacities[id])
          << id;
    }
    for (const Action& action : plan.actions()) {
      EXPECT_NE(resource_of(action).name, "t0");
      for (const Move& move : std::get<Reassign>(action).moves) {
        EXPECT_EQ(std::set(move.to.begin(), move.to.end()).size(), move.from.size());
        EXPECT_GE(cluster.racks_of(move.to), cluster.racks_of(move.from));
      }
    }
  }
}

TEST(Balance, ASecondRunCopiesNothing) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    SeededRandom random(seed);
    SizedCluster cluster(random.pick<std::string>({"abcabc", "aabbc", "aaab", "     ", "abcd"}));
    add_random_topics(cluster, random);
    for (auto& [id, capacity] : cluster.fake.capacities)
      capacity = megabyte * 10'000 * random.between(2, 3);
    cluster.options.settings.rebalance.by =
        random.pick<Objective>({Objective::disk, Objective::load});
    cluster.move(cluster.plan());
    EXPECT_EQ(cluster.received(cluster.plan()).size(), 0U) << seed;
  }
}

TEST(Demotion, TakesLeadershipAndARebalanceGivesItBack) {
  SizedCluster cluster("abc");
  cluster.add("t", {{1, 2, 3}, {2, 3, 1}, {3, 1, 2}}, {1, 1, 1});
  cluster.add("alone", {{1}}, {1});
  cluster.fake.health("t", 1).leader = 1;
  cluster.options = {.demoted = {1}};
  const Plan plan = cluster.plan();
  EXPECT_EQ(outline(plan), "reassign t; elect-leaders t; refuse alone placement");
  EXPECT_THAT(transformed(cluster.fake.run(plan), &Outcome::succeeded), Each(true));
  for (int partition = 0; partition < 3; ++partition)
    EXPECT_NE(cluster.fake.health("t", partition).leader, 1);

  cluster.fake.state.topics.erase("alone");
  cluster.options = {.rebalance = true, .max_bytes = 0};
  const Plan back = cluster.plan();
  EXPECT_EQ(cluster.copied(back), 0);
  EXPECT_EQ(back.loads.at(0).after.leaders, 1);
}

TEST(Health, ABrokerThatHasJustDiedCountsAsDown) {
  SizedCluster cluster("abc");
  cluster.add("t", {{1, 2}}, {1});
  State state = *cluster.fake.read_cluster();
  ASSERT_TRUE(read_required_facts(cluster.fake, cluster.fake, facts_to_stop({1}, state), state));
  EXPECT_TRUE(is_healthy(*check_can_stop({1}, state)));
  state.disks.erase(2);
  EXPECT_FALSE(is_healthy(*check_can_stop({1}, state)));
  EXPECT_EQ(check_cluster(state, {}).at(0).check, HealthCheck::broker_down);
}

TEST(Traffic, IsTheGrowthOfOffsetsTimesTheBytesOfARecord) {
  SizedCluster cluster("a");
  cluster.add("t", {{1}, {1}, {1}}, {1, 1, 1});
  FakeCluster& fake = cluster.fake;
  TrafficMeter meter;
  fake.offsets = {{{"t", {{0, {0, 1000}}, {1, {0, 5}}, {2, {0, 900}}}}},
                  ByName<ByName<int64_t>>{{"t", {{"reading", 1}, {"stopped", 7}}}}};
  EXPECT_FALSE(meter.sample(fake, fake.state, Instant()));

  // Retention has deleted half of partition 0, and partition 2 was truncated.
  fake.offsets = {{{"t", {{0, {500, 1500}}, {1, {0, 5}}, {2, {0, 3}}}}},
                  ByName<ByName<int64_t>>{{"t", {{"reading", 9}, {"new", 2}, {"stopped", 7}}}}};
  const TopicTraffic traffic =
      meter.sample(fake, fake.state, Instant() + std::chrono::seconds(10))->at("t");
  EXPECT_EQ(traffic.at(0).in, 50'000);
  EXPECT_EQ(traffic.at(0).out, 100'000);
  EXPECT_EQ(traffic.at(1).in, 0);
  EXPECT_FALSE(traffic.contains(2));
}

}  // namespace
}  // namespace topickeeper::testing

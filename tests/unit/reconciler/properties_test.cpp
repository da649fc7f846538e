#include <gtest/gtest.h>

#include "report/json/plan.h"
#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {
namespace {

constexpr unsigned seeds = 150;

struct World {
  State state;
  std::vector<SourceFile> files;
  PlanOptions options;
};

std::string random_topic(const std::string& name, SeededRandom& rng) {
  std::string text = "topics:\n- name: " + name + "\n";
  if (rng.one_in(6)) return text + "  state: absent\n";
  if (!rng.one_in(5)) text += fmt::format("  partitions: {}\n", rng.between(1, 6));
  if (!rng.one_in(3)) text += fmt::format("  replicationFactor: {}\n", rng.between(1, 4));
  return text + rng.pick<std::string>({"", "  config: {retention.ms: 1d}\n",
                                       "  config: {min.insync.replicas: 2, segment.ms: 1h}\n",
                                       "  config: {cleanup.policy: [compact, delete]}\n"});
}

World random_world(unsigned seed) {
  SeededRandom rng(seed);
  World world{cluster_in_racks(rng.pick<std::string>({"abc", "aabc", "ab  ", "aabbcc"}))};
  std::vector<BrokerId> brokers;
  brokers.reserve(world.state.brokers.size());
  for (const auto& [id, broker] : world.state.brokers) brokers.push_back(id);
  for (const std::string name : {"a", "b", "c.d", "c_d", "e", "f", "__consumer_offsets", "__x"}) {
    if (rng.one_in(2)) {
      Assignment assignment(rng.between(1, 4));
      const int factor = rng.between(1, 3);
      for (Replicas& replicas : assignment) (replicas = rng.shuffled(brokers)).resize(factor);
      add_topic(world.state, name, assignment,
                rng.pick<ConfigMap>({{}, {{"retention.ms", "5"}}, {{"flush.ms", "9"}}}));
    }
    if (name == "a" || !rng.one_in(4))
      world.files.push_back({name + ".yaml", random_topic(name, rng)});
  }
  for (const Rule rule : {Rule::data_loss, Rule::min_isr, Rule::reduce_replication,
                          Rule::delete_nonempty, Rule::delete_in_use}) {
    if (!rng.one_in(4)) world.options.settings.allow.insert(rule);
  }
  if (rng.one_in(4)) world.options.settings.drain = {rng.pick(brokers)};
  world.options.rebalance = rng.one_in(4);
  return world;
}

TEST(Properties, ApplyingAPlanLeavesNothingToPlan) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    World world = random_world(seed);
    const Desired desired = desired_from_files(world.files);
    FakeCluster cluster(world.state);
    const Plan first = cluster.plan(desired, world.options);
    for (const Outcome& outcome : cluster.run(first)) {
      ASSERT_EQ(outcome.kind, Outcome::Kind::done) << outcome.detail;
    }
    // New partitions spread their own topic first, so they may leave more to balance.
    world.options.rebalance = false;
    // Deleting a topic frees the names that collided with it, so those may now go ahead.
    const Plan again = cluster.plan(desired, world.options);
    for (const Action& action : again.actions()) {
      EXPECT_TRUE(std::ranges::any_of(first.refusals, [&](const Refusal& refusal) {
        return refusal.rule == Rule::name_collision && refusal.resource == resource_of(action);
      })) << summarise(action);
    }
  }
}

TEST(Properties, NoPlanShrinksATopicOrTouchesAnInternalOne) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const World world = random_world(seed);
    const Desired desired = desired_from_files(world.files);
    FakeCluster cluster(world.state);
    const Plan plan = cluster.plan(desired, world.options);
    for (const Action& action : plan.actions())
      EXPECT_FALSE(resource_of(action).name.starts_with("__"));
    cluster.run(plan);
    for (const auto& [name, before] : world.state.topics) {
      if (const TopicState* after = find_in(cluster.state.topics, name)) {
        EXPECT_EQ(after->identity, before.identity);
        EXPECT_GE(after->assignment.size(), before.assignment.size());
      } else {
        EXPECT_EQ(std::ranges::find(desired.topics, name, &TopicSpec::name)->presence,
                  Presence::absent);
      }
    }
  }
}

TEST(Properties, FileOrderDoesNotChangeThePlan) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const World world = random_world(seed);
    const auto planned = [&](const std::vector<SourceFile>& files) {
      return plan_json(FakeCluster(world.state).plan(desired_from_files(files), world.options));
    };
    EXPECT_EQ(planned(world.files), planned(SeededRandom(seed).shuffled(world.files))) << seed;
  }
}

}  // namespace
}  // namespace topickeeper::testing

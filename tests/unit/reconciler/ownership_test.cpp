#include <gmock/gmock.h>

#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {
namespace {

class OwnershipTest : public ::testing::Test {
 protected:
  OwnershipTest() {
    add_topic(cluster.state, "old", {{1}});
    add_topic(cluster.state, "sink-offsets", {{1}});
    cluster.run(
        cluster.plan(declared("{name: old}, {name: new, replicaAssignment: [[1]]}"), as("us")));
    for (const char* name : {"old", "new"}) cluster.usage[name] = {0, std::vector<std::string>()};
  }

  static PlanOptions as(std::string owner) {
    return {.settings = {.owner = std::move(owner), .prune = true}};
  }

  std::string planned(const std::string& topics, const PlanOptions& options = as("us")) {
    return outline(cluster.plan(declared(topics), options));
  }

  FakeCluster cluster{cluster_in_racks()};
};

TEST_F(OwnershipTest, OnlyWhatThisOwnerClaimedAndNoLongerDeclaresIsPruned) {
  EXPECT_EQ(planned("{name: old}, {name: new}"), "");
  EXPECT_EQ(planned("{name: old}"), "delete-topic new; release-topic new");
  EXPECT_EQ(planned("", as("them")), "");
  EXPECT_EQ(planned("{name: old}, {name: new, state: unmanaged}"), "release-topic new");
}

TEST_F(OwnershipTest, WithoutPruneAnOrphanIsOnlyListed) {
  const Plan plan = cluster.plan(declared("{name: old}"), {.settings = {.owner = "us"}});
  EXPECT_EQ(outline(plan), "");
  EXPECT_EQ(plan.orphans, std::vector<std::string>{"new"});
}

TEST_F(OwnershipTest, ANarrowedRunPrunesNothing) {
  PlanOptions options = as("us");
  options.scope.only = {"*"};
  EXPECT_EQ(planned("{name: old}", options), "");
}

TEST_F(OwnershipTest, ARecreatedTopicOrATopicWithNoIdentityIsNotPruned) {
  cluster.state.topics["new"].identity.id = "another";
  EXPECT_EQ(planned("{name: old}"), "release-topic new");
  cluster.state.topics["new"].identity = {};
  EXPECT_EQ(planned("{name: old}"), "");
}

TEST_F(OwnershipTest, PruningEverythingOrMoreThanTenIsAMassDelete) {
  EXPECT_EQ(planned(""), "refuse new mass-delete; refuse old mass-delete");
  std::string many = "{name: old}, {name: new}";
  for (int i = 0; i < 10; ++i) many += fmt::format(", {{name: t{}, replicaAssignment: [[1]]}}", i);
  cluster.run(cluster.plan(declared(many), as("us")));
  EXPECT_THAT(planned("{name: old}, {name: new}"),
              ::testing::Not(::testing::HasSubstr("mass-delete")));
  EXPECT_THAT(planned("{name: old}"), ::testing::HasSubstr("refuse new mass-delete"));
}

TEST_F(OwnershipTest, AnotherOwnerNeedsConsentAndThenTakesOver) {
  EXPECT_EQ(planned("{name: old}", as("them")), "refuse old other-owner");
  EXPECT_EQ(planned("{name: old, partitions: 2}", {}), "refuse old other-owner");
  cluster.run(cluster.plan(declared("{name: old, allow: [other-owner]}"), as("them")));
  EXPECT_EQ(planned("{name: new}"), "");
}

TEST_F(OwnershipTest, UsageIsAskedAgainJustBeforeADelete) {
  const Plan plan = cluster.plan(declared("{name: old}"), as("us"));
  cluster.usage["new"].records = 1200000;
  EXPECT_THAT(cluster.run(plan).at(0).detail, ::testing::HasSubstr("now holds 1.2M records"));
  cluster.usage["new"] = {};
  EXPECT_EQ(cluster.run(plan).at(0).kind, Outcome::Kind::failed);
  EXPECT_TRUE(cluster.state.topics.contains("new"));
}

}  // namespace
}  // namespace topickeeper::testing

#include "cluster/resources/entities.h"

#include <gtest/gtest.h>

#include "tests/unit/support/builders.h"
#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {
namespace {

class EntityPlans : public ::testing::Test {
 protected:
  Plan plan(const std::string& manifest) {
    return cluster.plan(desired_from_files({{"t.yaml", manifest}}), options);
  }

  std::string types(const std::string& manifest) {
    const Plan planned = plan(manifest);
    std::string text;
    for (const Action& action : planned.actions()) text += fmt::format("{};", type_name(action));
    for (const Refusal& refusal : planned.refusals)
      text += fmt::format("refuse {};", to_string(refusal.rule));
    return text;
  }

  FakeCluster cluster{cluster_in_racks()};
  PlanOptions options{.settings = {.kafka_version = KafkaVersion{3, 9}}};
  const std::string alice = "quotas: [{user: alice, config: {producer_byte_rate: 1MiB}}]\n";
  const std::string reads = "acls: [{principal: 'User:a', topic: orders, operations: [read]}]\n";
};

TEST_F(EntityPlans, OnlyWhatThisOwnerClaimedIsPruned) {
  cluster.entity_configs[key_of(QuotaEntity{"bob"})] = {{"consumer_byte_rate", "5"}};
  cluster.state.defaults.allow_everyone_if_no_acl = false;
  options.settings.owner = "us";
  cluster.run(plan(alice + reads));
  EXPECT_EQ(types(alice + reads), "");
  EXPECT_EQ(types(alice), "");
  options.settings.prune = true;
  EXPECT_EQ(types(alice), "delete-acl;release-acl;");
  EXPECT_EQ(types("topics: []"), "refuse mass-delete;refuse mass-delete;");
  options.settings.owner = "them";
  EXPECT_EQ(types(alice), "refuse other-owner;");
}

TEST_F(EntityPlans, LockoutGuardsOpenResourcesAndOurOwnAccess) {
  EXPECT_EQ(types(reads), "refuse lockout;");
  cluster.entity_configs[key_of(AclBinding{"topic", "ord", true, "User:us", "describe"})] =
      acl_granted;
  EXPECT_EQ(types(reads), "create-acl;");
  cluster.state.principal = "User:us";
  EXPECT_EQ(
      types("acls: [{principal: 'User:us', topic: orders, operations: [alter], permission: deny}]"),
      "refuse lockout;");
  EXPECT_EQ(types("acls: [{principal: 'User:us', topic: ord, pattern: prefixed, operations: "
                  "[describe], state: absent}]"),
            "refuse lockout;");
}

TEST_F(EntityPlans, ABrokersThrottlesAreNotDriftAndItsRetentionIsGuarded) {
  cluster.broker_configs["1"] = {{"leader.replication.throttled.rate", "7"},
                                 {"log.retention.ms", "86400000"},
                                 {"listeners", "A://:1"}};
  EXPECT_EQ(types("brokerConfigs: [{broker: 1, config: {log.retention.ms: 1d}}]"), "");
  EXPECT_EQ(types("brokerConfigs: [{broker: 1, config: {log.retention.ms: 2d}}]"), "alter-config;");
  EXPECT_EQ(types("brokerConfigs: [{broker: 1, config: {log.retention.ms: 1h}}]"),
            "refuse data-loss;");
}

}  // namespace
}  // namespace topickeeper::testing

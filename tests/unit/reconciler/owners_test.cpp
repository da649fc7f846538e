#include "tests/unit/support/owners.h"

#include <gmock/gmock.h>

#include "planner/ownership.h"
#include "report/json/plan.h"
#include "report/review/review.h"
#include "report/text/plan.h"
#include "tests/unit/support/planning.h"

namespace topickeeper::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class Owners : public PlanningTest {
 protected:
  Owners() { use_settings(); }

  void use_settings(const std::string& pay = "", const std::string& shop_topics = "",
                    const std::string& top = "") {
    settings = settings_from(fmt::format(R"(
kafkaVersion: "3.9"
defaults: {{partitions: 1, replicationFactor: 1}}
prune: true
allow: [mass-delete, delete-nonempty, delete-in-use]
{}
owners:
  pay: {{manifests: pay, topics: pay.*, groups: pay-*, principals: "User:pay-*", {}}}
  shop: {{manifests: shop, topics: [shop.*, {}], groups: shop-*, principals: "User:shop-*"}}
  platform: {{manifests: platform, admin: true}}
)",
                                         top, pay, shop_topics));
  }

  Plan plan_all() {
    options.settings = settings.common;
    return cluster.plan(desired_of_owners(settings, files), options);
  }
  void apply_all() { cluster.run(plan_all()); }

  std::string owner_of(const ResourceKey& resource) const {
    return recorded_owner(resource, cluster.state)->value_or("");
  }

  // "owner rule" for each refusal.
  std::vector<std::string> refusals() {
    return transformed(plan_all().refusals, [](const Refusal& one) {
      return fmt::format("{} {}", one.owner, to_string(one.rule));
    });
  }

  SettingsFile settings;
  ByName<std::string> files;
};

TEST_F(Owners, EachRecordsItsOwnAndTheSecondPlanIsEmpty) {
  files = {{"pay", "topics: [{name: pay.in}]"}, {"shop", "topics: [{name: shop.cart}]"}};
  apply_all();
  EXPECT_EQ(owner_of(topic_key("pay.in")), "pay");
  EXPECT_EQ(owner_of(topic_key("shop.cart")), "shop");
  EXPECT_EQ(plan_summary(plan_all()), "No changes. The cluster matches the manifests.");
}

TEST_F(Owners, RecordingTheFirstOwnerIsNoChange) {
  files = {{"platform", "topics: [{name: t}]"}};
  EXPECT_EQ(outline(plan_all()), "");
  apply_all();
  EXPECT_EQ(owner_of(topic_key("t")), "platform");
}

TEST_F(Owners, TheBoundaryRefusesAndTheRightfulOwnerGoesOn) {
  files["shop"] = "topics: [{name: shop.cart}]";
  for (const char* manifest : {
           "topics: [{name: shop.cart, allow: [other-owner]}]",
           "topics: [{name: t, state: absent}]",
           "topics: [{name: shop.cart, state: unmanaged}]",
           "topics: [{name: pay.in, allow: [lockout]}]",
           "acls: [{principal: 'User:pay-a', topic: '*', operations: read}]",
           "acls: [{principal: 'User:pay-a', topic: pay, pattern: prefixed, operations: read}]",
           "acls: [{principal: 'User:s', topic: shop.cart, permission: deny, operations: read}]",
           "acls: [{principal: 'User:pay-a', cluster: true, operations: alter}]",
           "acls: [{principal: 'User:pay-a', group: shop-a, operations: read}]",
           "acls: [{principal: 'User:shop-a', group: shop-a, operations: read}]",
           "quotas: [{user: '<default>', config: {producer_byte_rate: 1}}]",
           "quotas: [{clientId: pay-a, config: {producer_byte_rate: 1}}]",
           "quotas: [{ip: 192.0.2.1, config: {connection_creation_rate: 1}}]",
           "scramUsers: [{name: shop-a, mechanism: SCRAM-SHA-512, passwordSecret: a}]",
           "brokerConfigs: [{broker: 1, config: {max.connections: 1}}]",
           "{apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic, metadata: {name: t}, spec: {}}",
       }) {
    files["pay"] = manifest;
    EXPECT_THAT(refusals(), ElementsAre("pay boundary")) << manifest;
    EXPECT_THAT(transformed(plan_all().changes, &ResourceChange::owner), ElementsAre("shop"))
        << manifest;
  }
}

TEST_F(Owners, TheMostSpecificGlobWinsAndNoPrefixReachesIntoIt) {
  use_settings("", "pay.refunds");
  files = {{"pay", "topics: [{name: pay.refunds}]"}};
  EXPECT_THAT(plan_all().refusals.at(0).message, HasSubstr("inside that of 'shop'"));
  files["pay"] = "acls: [{principal: 'User:x', topic: pay., pattern: prefixed, operations: read}]";
  EXPECT_THAT(refusals(), ElementsAre("pay boundary"));
  files["pay"] =
      "acls: [{principal: 'User:x', topic: pay.in, pattern: prefixed, operations: read}]";
  EXPECT_THAT(refusals(), IsEmpty());
}

TEST_F(Owners, NoGlobReachesTheStoreTopic) {
  use_settings("", "'*'");
  for (const char* topic : {"_topickeeper", "'*'", "_, pattern: prefixed", "__consumer_offsets"}) {
    files["shop"] =
        fmt::format("acls: [{{principal: 'User:shop-a', operations: write, topic: {}}}]", topic);
    EXPECT_THAT(refusals(), ElementsAre("shop boundary")) << topic;
  }
}

TEST_F(Owners, AGrantorRemovesOnlyTheGroupAclThatItCreated) {
  const ResourceKey group = key_of(AclBinding{"group", "shop-a", false, "User:shop-a", "read"});
  const std::string grant =
      "acls: [{principal: 'User:shop-a', role: consumer, topic: pay.in, group: shop-a";
  files["pay"] = grant + "}]";
  apply_all();
  EXPECT_EQ(owner_of(group), "pay");
  files["pay"] = "acls: []";
  apply_all();
  EXPECT_THAT(cluster.entity_configs[group], IsEmpty());

  cluster.entity_configs[group] = acl_granted;
  files["pay"] = grant + "}]";
  apply_all();
  EXPECT_EQ(owner_of(group), "");
  files["pay"] = grant + ", state: absent}]";
  EXPECT_THAT(refusals(), ElementsAre("pay boundary"));
  files["pay"] = "acls: []";
  apply_all();
  EXPECT_EQ(cluster.entity_configs[group], acl_granted);
}

TEST_F(Owners, AnAclThatTwoDeclareStaysUntilBothDropIt) {
  const ResourceKey group = key_of(AclBinding{"group", "audit", false, "User:audit", "read"});
  for (const std::string owner : {"pay", "shop"})
    files[owner] = fmt::format(
        "acls: [{{principal: 'User:audit', role: consumer, topic: {}.a, group: audit}}]", owner);
  apply_all();
  EXPECT_EQ(outline(plan_all()), "");
  files["pay"] = "acls: []";
  apply_all();
  EXPECT_EQ(cluster.entity_configs[group], acl_granted);
  files["shop"] = "acls: []";
  apply_all();
  EXPECT_THAT(cluster.entity_configs[group], IsEmpty());
}

TEST_F(Owners, AnAdminOutranksATeamInsideItsBoundary) {
  const std::string deny =
      "acls: [{principal: 'User:x', topic: pay.in, permission: deny, operations: read";
  files = {{"platform", deny + "}]"}, {"pay", deny + ", state: absent}]"}};
  EXPECT_EQ(plan_summary(plan_all()), "Plan: 1 to add, 0 to change, 0 to destroy. 1 refused.");
  apply_all();
  files["platform"] = "acls: [";
  EXPECT_THAT(refusals(), ElementsAre("pay other-owner"));
}

TEST_F(Owners, AnErrorStopsOnlyItsOwnerAndPrunesNothingOfIt) {
  files = {{"pay", "topics: [{name: pay.a}, {name: pay.b}]"}, {"shop", "topics: [{name: shop.a}]"}};
  apply_all();
  files = {{"pay", "topics: [{name: pay.a, partitions: many}]"}, {"shop", "topics: []"}};
  const Plan plan = plan_all();
  EXPECT_EQ(plan_summary(plan),
            "Plan: 0 to add, 0 to change, 1 to destroy. 1 owner stopped by errors.");
  EXPECT_EQ(plan.changes.at(0).resource.name, "shop.a");
  EXPECT_THAT(plan.unmanaged, IsEmpty());
  EXPECT_THAT(outcomes_summary(plan, cluster.run(plan)), HasSubstr("Apply incomplete"));
}

TEST_F(Owners, MovingATopicDeletesNothingWhoeverRunsFirst) {
  for (const std::string from : {"pay", "platform"}) {
    use_settings();
    files = {{from, "topics: [{name: pay.refunds}]"}};
    apply_all();
    const TopicIdentity identity = cluster.state.topics.at("pay.refunds").identity;
    use_settings("", "pay.refunds");
    for (const char* moved : {"topics: [{name: pay.refunds}", "topics: [{name: pay.refunds}]"}) {
      files = {{"shop", moved}};
      settings.common.selected_owners = {from};
      EXPECT_EQ(outline(plan_all()), "") << from << moved;
    }
    settings.common.selected_owners.reset();
    EXPECT_THAT(plan_text(plan_all(), {}),
                HasSubstr("passes from the owner '" + from + "' to 'shop'"));
    apply_all();
    EXPECT_EQ(owner_of(topic_key("pay.refunds")), "shop");
    EXPECT_EQ(cluster.state.topics.at("pay.refunds").identity, identity);
  }
}

TEST_F(Owners, ARecordFromBeforeOwnersCarriesOverAndAStrangersIsRespected) {
  options.settings.owner = "pay";
  apply("topics: [{name: pay.a, partitions: 1, replicationFactor: 1}]");
  options.settings.owner = "elsewhere";
  apply("topics: [{name: pay.b, partitions: 1, replicationFactor: 1}]");
  files["pay"] = "topics: [{name: pay.a}, {name: pay.b}]";
  EXPECT_EQ(outline(plan_all()), "refuse pay.b other-owner");
}

TEST_F(Owners, UndeclaredResourcesInsideABoundaryAreListedAndKept) {
  add_topic(cluster.state, "pay.old", {{1}});
  cluster.entity_configs[key_of(AclBinding{"topic", "pay.old", false, "User:x", "read"})] =
      acl_granted;
  const Plan plan = plan_all();
  EXPECT_EQ(outline(plan), "");
  EXPECT_THAT(
      transformed(plan.unmanaged,
                  [](const Unmanaged& one) { return one.owner + ": " + to_string(one.resource); }),
      ElementsAre("pay: topic pay.old", "pay: acl allow User:x read on topic pay.old"));
  EXPECT_THAT(plan_json(plan), HasSubstr(R"("topic": "pay.old")"));
}

TEST_F(Owners, ABudgetCountsWhatIsLiveAndRefusesOnlyGrowth) {
  use_settings("budget: {topics: 2, partitions: 4}");
  add_topic(cluster.state, "pay.old", {{1}, {2}});
  cluster.tick();
  files["pay"] = "topics: [{name: pay.a}, {name: pay.b}]";
  EXPECT_THAT(plan_all().refusals.at(0).message,
              HasSubstr("'pay.b' breaks the policy: 'pay' would have 3 topics"));
  apply_all();
  files["pay"] = "topics: [{name: pay.a, partitions: 3}]";
  EXPECT_THAT(plan_all().refusals.at(0).message, HasSubstr("5 partitions, above its budget of 4"));
  use_settings("budget: {topics: 0}");
  files["pay"] = "topics: [{name: pay.a, config: {segment.ms: 1d}}]";
  EXPECT_EQ(outline(plan_all()), "alter-config pay.a");
}

TEST_F(Owners, AnOwnersPolicyAndProtectAddToTheTopLevelOnes) {
  use_settings("protect: pay.a, policy: {maxPartitions: 2}", "",
               "policy: {namePattern: '.*[a-z]'}");
  files = {{"pay", "topics: [{name: pay.a}]"}};
  apply_all();
  files = {{"pay", "topics: [{name: pay.b, partitions: 3}, {name: pay.c1}]"},
           {"shop", "topics: [{name: shop.a, partitions: 3}]"}};
  EXPECT_THAT(refusals(), ElementsAre("pay protected-topic", "pay policy", "pay policy"));
}

TEST_F(Owners, ASavedPlanIsStaleOnceTheBoundaryHasMoved) {
  files["pay"] = "topics: [{name: pay.refunds}]";
  const SavedPlan saved = decode_saved_plan(encode(save_plan(plan_all(), cluster.state))).value();
  EXPECT_EQ(staleness(saved), "");
  use_settings("", "pay.refunds");
  options.settings = settings.common;
  EXPECT_THAT(staleness(saved), HasSubstr("outside the boundary of 'pay'"));
  use_settings("budget: {topics: 0}");
  options.settings = settings.common;
  EXPECT_THAT(staleness(saved), HasSubstr("above its budget"));
}

TEST_F(Owners, TheCommentIsByOwnerAndSaysAccessInWords) {
  files = {{"platform",
            "topics: [{name: t, config: {retention.ms: 1h}, allow: [{rule: data-loss, key: "
            "retention.ms, from: default}]}]"},
           {"pay",
            "{topics: [{name: pay.in}], acls: [{principal: 'User:billing', role: consumer, topic: "
            "pay.in, group: billing}]}"}};
  Plan plan = plan_all();
  plan.settings_changes = {{"owners.pay.topics", "pay.*", "*"}};
  const std::string comment = review_markdown({.plan = &plan});
  EXPECT_THAT(comment,
              AllOf(HasSubstr("- Owner `pay`: Plan: 4 to add, 0 to change, 0 to destroy.\n"),
                    HasSubstr("#### Access: `pay`\n\n- billing may now read `pay.in`\n- billing "
                              "may now use the group billing\n"),
                    HasSubstr("<summary>Changes: <code>platform</code> (1)"),
                    Not(HasSubstr("Access: `platform`"))));
  EXPECT_EQ(comment.find("####"), comment.find("#### Changes to the settings"));
  EXPECT_LT(comment.find("**data-loss** is lifted for `topic t`"),
            comment.find("#### Destroys data"));
}

}  // namespace
}  // namespace topickeeper::testing

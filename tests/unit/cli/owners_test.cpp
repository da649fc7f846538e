#include "cluster/resources/entities.h"
#include "tests/unit/cli/command_fixture.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

class OwnerCommands : public CommandTest {
 protected:
  OwnerCommands() {
    cluster.state.defaults.allow_everyone_if_no_acl = false;
    write("settings.yaml", R"(
defaults: {partitions: 1, replicationFactor: 1}
owners:
  pay: {manifests: pay.yaml, topics: pay.*, principals: "User:pay-*"}
  shop: {manifests: shop.yaml, topics: [shop.*, orders]}
  platform: {manifests: platform.yaml, admin: true}
)");
  }

  CommandOutput with_owners(const std::string& line) {
    return run(line + " --settings @settings.yaml");
  }

  void write_teams(const std::string& pay) {
    write("pay.yaml", pay);
    write("shop.yaml", "topics: [{name: shop.a}]");
    write("platform.yaml", "topics: []");
  }
};

TEST_F(OwnerCommands, AFlagOrAPathPicksOwners) {
  write_teams("topics: [{name: pay.a}]");
  for (const char* line : {"plan --owner pay", "plan @pay.yaml",
                           "plan --owner pay --owner platform", "plan --owner pay,platform"})
    EXPECT_THAT(
        with_owners(line).out,
        ::testing::AllOf(HasSubstr("pay.a will be created (owner pay)"), Not(HasSubstr("shop"))));
  EXPECT_THAT(with_owners("plan --owner pai").err, HasSubstr("did you mean 'pay'?"));
  EXPECT_THAT(with_owners("plan @other.yaml").err,
              HasSubstr("not among the manifests of any owner"));
  EXPECT_THAT(with_owners("plan --owner shop @pay.yaml").err,
              HasSubstr("not among the manifests of shop"));
  EXPECT_THAT(run("plan @pay.yaml --owner a --owner b").err, HasSubstr("may repeat only"));
  EXPECT_THAT(with_owners("run").err, HasSubstr("needs --owner or --all-owners"));
}

TEST_F(OwnerCommands, AnOwnersErrorFailsTheRunButNotTheOthers) {
  write_teams("topics: [{name: pay.a, partitons: 2}]");
  EXPECT_EQ(with_owners("validate").exit, 1);
  EXPECT_EQ(with_owners("validate --owner shop").exit, 0);
  EXPECT_EQ(with_owners("plan --owner shop").exit, 0);
  EXPECT_EQ(with_owners("plan").exit, 1);
  const CommandOutput applied = with_owners("apply --yes");
  EXPECT_EQ(applied.exit, 1);
  EXPECT_THAT(applied.err, HasSubstr("unknown key 'partitons'"));
  EXPECT_TRUE(cluster.state.topics.contains("shop.a"));
}

TEST_F(OwnerCommands, ASplitImportPlansNoChanges) {
  add_topic(cluster.state, "pay.a", {{1}});
  add_topic(cluster.state, "other", {{1}});
  cluster.tick();
  cluster.entity_configs[key_of(QuotaEntity{"pay-app"})] = {{"producer_byte_rate", "5"}};
  cluster.entity_configs[key_of(AclBinding{"topic", "orders", false, "User:pay-app", "read"})] =
      acl_granted;
  ASSERT_EQ(with_owners("import --split-by-owner").exit, 0);
  EXPECT_THAT(*read("pay.yaml"), ::testing::AllOf(HasSubstr("pay.a"), HasSubstr("user: pay-app")));
  EXPECT_THAT(*read("shop.yaml"), HasSubstr("topic: orders"));
  EXPECT_THAT(*read("platform.yaml"), HasSubstr("other"));
  EXPECT_EQ(with_owners("plan --detailed-exitcode").out,
            "No changes. The cluster matches the manifests.\n");
}

TEST_F(OwnerCommands, ASplitImportLeavesAGroupAclWithTheOwnerThatGaveIt) {
  const auto write_settings = [&](const std::string& suffix) {
    write("settings.yaml", fmt::format(R"(
owners:
  pay: {{manifests: pay{0}, groups: pay-*, principals: "User:pay-*"}}
  shop: {{manifests: shop{0}, topics: sales}}
)",
                                       suffix));
  };
  write_settings(".yaml");
  write_teams("topics: []");
  write("shop.yaml",
        "topics: [{name: sales, partitions: 1, replicationFactor: 1}]\n"
        "acls: [{principal: 'User:pay-app', role: consumer, topic: sales, group: pay-app}]");
  const CommandOutput applied = with_owners("apply --yes");
  ASSERT_EQ(applied.exit, 0) << applied.out;
  write_settings("-imported.yaml");
  ASSERT_EQ(with_owners("import --split-by-owner").exit, 0);
  EXPECT_THAT(*read("shop-imported.yaml"), HasSubstr("group: pay-app"));
  EXPECT_EQ(with_owners("plan --detailed-exitcode").exit, 0);
}

TEST_F(OwnerCommands, TheSecretOfAnotherOwnersUserIsRefused) {
  write("settings.yaml", R"(
owners:
  pay: {manifests: pay.yaml, principals: "User:pay-*"}
  shop: {manifests: shop.yaml, principals: "User:shop-*"}
)");
  const auto plan_with = [&](const std::string& secret) {
    write_teams("scramUsers: [{name: pay-a, mechanism: SCRAM-SHA-512, passwordSecret: " + secret +
                "}]");
    return with_owners("plan --owner pay");
  };
  EXPECT_EQ(plan_with("pay-a").exit, 0);
  EXPECT_EQ(plan_with("other").exit, 0);
  const CommandOutput refused = plan_with("shop-a");
  EXPECT_EQ(refused.exit, 3);
  EXPECT_THAT(refused.out, ::testing::AllOf(HasSubstr("a user of the owner 'shop'"),
                                            Not(HasSubstr("will be created"))));
}

TEST_F(OwnerCommands, APauseKeepsItsReasonAndIsListed) {
  run("pause orders --for 1h --reason failover");
  EXPECT_THAT(run("pause --list").out, ::testing::ContainsRegex("orders +20.*Z +failover"));
  declare("{name: orders}");
  EXPECT_THAT(run("plan @t.yaml").out, HasSubstr("(failover)"));
}

using AclsCommand = CommandTest;

TEST_F(AclsCommand, AddsListsAndRemovesAsKafkasToolDoes) {
  const auto count = [&](const std::string& filter) {
    return std::ranges::count(run("acls --list" + filter).out, '\t');
  };
  EXPECT_EQ(run("acls --add --allow-principal User:a --producer --idempotent --topic orders").exit,
            0);
  EXPECT_EQ(run("acls --add --allow-principal User:b --operation Read --topic ord "
                "--resource-pattern-type prefixed")
                .exit,
            0);
  EXPECT_THAT(
      run("acls --list --cluster").out,
      HasSubstr("(principal=User:a, host=*, operation=IDEMPOTENT_WRITE, permissionType=ALLOW)"));
  EXPECT_EQ(count(" --topic orders"), 3);
  EXPECT_EQ(count(" --topic orders --resource-pattern-type match"), 4);
  EXPECT_EQ(count(" --principal User:b"), 1);

  EXPECT_THAT(run("acls --remove --topic orders").err, HasSubstr("--force"));
  EXPECT_THAT(run("acls --remove --force --topic orders --operation Write").err,
              HasSubstr("needs --allow-principal"));
  EXPECT_THAT(
      run("acls --remove --force --topic orders --allow-principal User:a --operation Write").out,
      HasSubstr("Removed 1 ACL."));
  answer = [] { return "yes"; };
  EXPECT_EQ(run("acls --remove --topic orders").exit, 0);
  EXPECT_EQ(count(""), 2);
}

}  // namespace
}  // namespace topickeeper::testing

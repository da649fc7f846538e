#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

class GroupsCommand : public CommandTest {
 protected:
  GroupsCommand() { group = {.name = "billing", .state = "Empty", .offsets = committed}; }

  CommandOutput reset(const std::string& flags) {
    return run("groups --reset-offsets --group billing " + flags);
  }

  const GroupOffsets committed = {{{"orders", 0}, 15}};
  ConsumerGroup& group = consumers->groups["billing"];
};

TEST_F(GroupsCommand, ListsAndDescribes) {
  EXPECT_EQ(run("groups --list").out, "billing\n");
  EXPECT_THAT(run("groups --describe --group billing --state --output json").out,
              HasSubstr(R"("lag": 5)"));
  EXPECT_EQ(run("groups --describe --group other").exit, 1);
}

TEST_F(GroupsCommand, ResetsOnlyWithExecute) {
  const CommandOutput preview = reset("--topic orders --to-earliest");
  EXPECT_THAT(preview.out, HasSubstr("NEW-OFFSET"));
  EXPECT_EQ(preview.err, "Nothing was changed. Add --execute to store these offsets.\n");
  EXPECT_EQ(group.offsets, committed);

  const CommandOutput output = reset("--topic orders --to-earliest --execute --output json");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, HasSubstr(R"("executed": true)"));
  EXPECT_EQ(group.offsets, (GroupOffsets{{{"orders", 0}, 10}, {{"orders", 1}, 10}}));
}

TEST_F(GroupsCommand, RefusesToResetAnActiveGroup) {
  group.members = {{.id = "consumer-1"}};
  const CommandOutput output = reset("--all-topics --to-latest --execute --output json");
  EXPECT_EQ(output.exit, 3);
  EXPECT_THAT(output.err, HasSubstr("refused, since it is active"));
  EXPECT_THAT(output.out, HasSubstr(R"("executed": false)"));
  EXPECT_EQ(group.offsets, committed);
}

TEST_F(GroupsCommand, FailsIfTheOffsetsAreNotReadBack) {
  consumers->loses_commits = true;
  const CommandOutput output = reset("--all-topics --to-latest --execute");
  EXPECT_EQ(output.exit, 1);
  EXPECT_EQ(output.out, "");
}

TEST_F(GroupsCommand, ShowsAGroupThatMayBeStaleAndDoesNotResetIt) {
  group.may_be_stale = true;
  const CommandOutput shown = run("groups --export --group billing");
  EXPECT_EQ(shown.out, "orders,0,15\n");
  EXPECT_THAT(shown.err, HasSubstr("may have newer offsets"));
  EXPECT_EQ(reset("--all-topics --shift-by 1 --execute").exit, 1);
  EXPECT_EQ(group.offsets, committed);
}

TEST_F(GroupsCommand, RestoresAnExport) {
  write("offsets.csv", run("groups --export").out);
  ASSERT_EQ(reset("--all-topics --shift-by 3 --execute").exit, 0);
  EXPECT_NE(group.offsets, committed);
  EXPECT_EQ(run("groups --reset-offsets --from-file @offsets.csv --execute").exit, 0);
  EXPECT_EQ(group.offsets, committed);
}

TEST_F(GroupsCommand, NamesTheLinesThatItDoesNotUse) {
  write("offsets.csv", "billing,orders,0,12\nother,orders,0,13\n");
  EXPECT_THAT(reset("--from-file @offsets.csv --execute").err, HasSubstr("line 2 is for another"));
  EXPECT_EQ(group.offsets, (GroupOffsets{{{"orders", 0}, 12}}));
}

TEST_F(GroupsCommand, DeletesOnlyWhatNoMemberReads) {
  group.offsets[{"refunds", 0}] = 11;
  group.members = {{.id = "consumer-1", .assigned = {{"orders", 0}, {"orders", 1}}}};
  EXPECT_THAT(run("groups --describe --group billing --members --verbose --timeout 100").out,
              HasSubstr("orders:0,1"));
  EXPECT_EQ(run("groups --delete --group billing").exit, 3);
  EXPECT_EQ(run("groups --delete-offsets --group billing --topic orders").exit, 3);
  EXPECT_EQ(run("groups --delete-offsets --group billing --topic refunds:0,1").exit, 1);
  EXPECT_EQ(run("groups --delete-offsets --group billing --topic refunds").out,
            "Deleted 1 offset of group billing.\n");
  EXPECT_EQ(group.offsets, committed);

  group.members.clear();
  EXPECT_EQ(run("groups --delete --group billing --topic orders").exit, 1);
  EXPECT_EQ(run("groups --delete --group billing --group other").exit, 1);
  EXPECT_TRUE(consumers->groups.empty());
}

}  // namespace
}  // namespace topickeeper::testing

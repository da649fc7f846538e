#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

class ReassignCommand : public CommandTest {
 protected:
  ReassignCommand() {
    write(
        "moves.json",
        R"({"version": 1, "partitions": [{"topic": "orders", "partition": 0, "replicas": [1, 3]}]})");
  }

  CommandOutput reassign(const std::string& flags) {
    return run("reassign --reassignment-json-file @moves.json " + flags);
  }
};

TEST_F(ReassignCommand, GeneratesAProposalWithoutWriting) {
  write("topics.json", R"({"version": 1, "topics": [{"topic": "orders"}]})");
  const CommandOutput output =
      run("reassign --generate --topics-to-move-json-file @topics.json --broker-list 1,2");
  EXPECT_EQ(output.exit, 0);
  const size_t proposal = output.out.find("Proposed partition reassignment configuration\n");
  ASSERT_NE(proposal, std::string::npos);
  EXPECT_THAT(output.out.substr(proposal), Not(HasSubstr("3")));
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ReassignCommand, ExecutesAndVerifies) {
  EXPECT_EQ(reassign("--verify").exit, 1);
  const CommandOutput output = reassign("--execute");
  EXPECT_EQ(output.exit, 0);
  EXPECT_THAT(output.out, StartsWith("Current partition replica assignment\n"));
  EXPECT_EQ(cluster.state.topics.at("orders").assignment, (Assignment{{1, 3}, {2, 3}}));
  EXPECT_EQ(
      reassign("--verify").out,
      "Status of partition reassignment:\nReassignment of partition orders-0 is completed.\n");
}

TEST_F(ReassignCommand, KeepsTheRollbackOutOfTheJson) {
  const CommandOutput output = reassign("--execute --output json");
  EXPECT_THAT(output.out, StartsWith("{"));
  EXPECT_THAT(output.err, HasSubstr("during rollback"));
}

TEST_F(ReassignCommand, ListsAndCancelsARunningMove) {
  cluster.copying_works = false;
  ASSERT_EQ(reassign("--execute --no-wait").exit, 0);
  EXPECT_THAT(run("reassign --list").out, HasSubstr("adding: 3. removing: 2."));
  EXPECT_THAT(reassign("--verify --preserve-throttles").out, HasSubstr("still in progress"));
  EXPECT_EQ(reassign("--cancel").exit, 0);
  EXPECT_EQ(run("reassign --list").out, "No partition reassignments found.\n");
}

}  // namespace
}  // namespace topickeeper::testing

#include "cluster/store/entries.h"
#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

class DeclaredDrains : public CommandTest {
 protected:
  DeclaredDrains() {
    declare("{name: orders, labels: {team: a}, config: {retention.ms: 7d}}");
    write("draining.yaml", "{owner: platform, drain: [3]}");
    write("done.yaml", "{owner: platform}");
    write("onto-3.json",
          R"({"partitions": [{"topic": "orders", "partition": 0, "replicas": [1, 3]}]})");
  }

  CommandOutput apply(const std::string& flags) { return run("apply --yes @t.yaml " + flags); }

  std::set<BrokerId> recorded() const {
    const auto data = value_in(cluster.state.store_entries, drain_entry_key("platform").name);
    return data ? decode_drain_entry(*data)->brokers : std::set<BrokerId>();
  }

  std::vector<BrokerId> brokers_of(const std::string& topic) const {
    return brokers_in(cluster.state.topics.at(topic).assignment);
  }
};

TEST_F(DeclaredDrains, AreRecordedWhileTheyAreDeclared) {
  ASSERT_EQ(apply("--settings @draining.yaml").exit, 0);
  EXPECT_EQ(recorded(), std::set{3});
  const int writes = cluster.writes_made;
  const CommandOutput again = apply("--settings @draining.yaml");
  EXPECT_THAT(again.out + again.err, Not(HasSubstr("warning")));
  EXPECT_EQ(cluster.writes_made, writes);

  ASSERT_EQ(apply("--settings @done.yaml").exit, 0);
  EXPECT_TRUE(entries_in(cluster.state.store_entries, drain_entries).empty());
}

TEST_F(DeclaredDrains, DoNotIncludeFlagsOrSettingsWithoutAnOwner) {
  write("nobody.yaml", "{drain: [3]}");
  ASSERT_EQ(apply("--settings @nobody.yaml").exit, 0);
  ASSERT_EQ(apply("--settings @done.yaml --drain 3").exit, 0);
  EXPECT_TRUE(entries_in(cluster.state.store_entries, drain_entries).empty());
  ASSERT_EQ(apply("--settings @nobody.yaml --owner platform").exit, 0);
  EXPECT_EQ(recorded(), std::set{3});
}

TEST_F(DeclaredDrains, OutliveRunsThatDidNotReadAllOfTheirSettings) {
  write("clusters.yaml", "{owner: platform, clusters: {prod: {drain: [3]}, dev: {}}}");
  write("other.yaml", "{owner: payments}");
  ASSERT_EQ(apply("--settings @clusters.yaml --cluster prod").exit, 0);
  for (const char* flags :
       {"--owner platform", "--settings @clusters.yaml", "--settings @done.yaml --only orders",
        "--settings @done.yaml --selector team=a", "--settings @other.yaml --owner platform"}) {
    EXPECT_EQ(apply(flags).exit, 0) << flags;
    EXPECT_EQ(recorded(), std::set{3}) << flags;
  }
  EXPECT_EQ(
      run("topics --create --topic a --settings @done.yaml --partitions 1 --replication-factor 1")
          .exit,
      0);
  EXPECT_EQ(recorded(), std::set{3});
}

TEST_F(DeclaredDrains, KeepOtherRunsOffTheBrokerWithoutEmptyingIt) {
  cluster.state.store_entries[drain_entry_key("platform").name] =
      encode(DrainEntry{"platform", {3}});
  declare("{name: new, partitions: 6, replicationFactor: 2}");
  ASSERT_EQ(apply("--owner payments").exit, 0);
  EXPECT_EQ(brokers_of("new"), (std::vector{1, 2}));
  EXPECT_EQ(brokers_of("orders"), (std::vector{1, 2, 3}));

  const CommandOutput refused = run("reassign --execute --reassignment-json-file @onto-3.json");
  EXPECT_EQ(refused.exit, 3);
  EXPECT_THAT(refused.out + refused.err,
              HasSubstr("broker 3 is being drained by the owner 'platform'"));
}

TEST_F(DeclaredDrains, AreObeyedByCommandsThatReadTheSettings) {
  const std::string settings = " --settings @draining.yaml";
  ASSERT_EQ(run("topics --create --topic a --partitions 6 --replication-factor 2" + settings).exit,
            0);
  EXPECT_EQ(brokers_of("a"), (std::vector{1, 2}));
  EXPECT_EQ(run("reassign --execute --reassignment-json-file @onto-3.json" + settings).exit, 3);

  write("topics.json", R"({"version": 1, "topics": [{"topic": "a"}]})");
  const CommandOutput proposal = run(
      "reassign --generate --topics-to-move-json-file @topics.json --broker-list 1,2,3" + settings);
  EXPECT_EQ(proposal.exit, 0);
  EXPECT_THAT(proposal.out, Not(::testing::ContainsRegex("3]|\\[3")));
  EXPECT_THAT(proposal.err, HasSubstr("broker 3 is drained in the settings"));
  EXPECT_EQ(brokers_of("orders"), (std::vector{1, 2, 3}));
  EXPECT_TRUE(recorded().empty());
}

using MovingAnOwnedTopic = CommandTest;

TEST_F(MovingAnOwnedTopic, WarnsOnlyIfTheOwnerWillMoveItBack) {
  struct Case {
    std::string declares, target;
    bool warns;
  };
  const std::vector<Case> cases = {
      {"replicaAssignment: [[1, 2], [2, 3]]", "[1, 3]", true},
      {"replicationFactor: 2", "[1, 2]", false},
      {"brokers: [1, 2, 3]", "[1, 3]", true},
      {"replicationFactor: 2", "[1, 3, 2]", true},
  };
  for (const Case& c : cases) {
    declare("{name: orders, config: {retention.ms: 7d}, " + c.declares + "}");
    ASSERT_EQ(run("apply --yes --owner platform @t.yaml").exit, 0) << c.declares;
    write("m.json",
          R"({"partitions": [{"topic": "orders", "partition": 0, "replicas": )" + c.target + "}]}");
    const CommandOutput output = run("reassign --execute --reassignment-json-file @m.json");
    EXPECT_EQ(output.exit, 0) << c.declares;
    EXPECT_EQ((output.out + output.err).find("will undo this") != std::string::npos, c.warns)
        << c.declares;
  }
}

TEST_F(MovingAnOwnedTopic, LeavesNoStoreEntryOnceTheOwnerLetsGo) {
  for (const char* state : {"unmanaged", "absent"}) {
    declare("{name: orders, brokers: [1, 2, 3], config: {retention.ms: 7d}}");
    ASSERT_EQ(run("apply --yes --owner platform @t.yaml").exit, 0);
    ASSERT_TRUE(cluster.state.store_entries.contains("placements/orders"));
    declare(fmt::format("{{name: orders, state: {}}}", state));
    ASSERT_EQ(
        run("apply --yes --owner platform @t.yaml --allow delete-nonempty,delete-in-use").exit, 0);
    EXPECT_TRUE(cluster.state.store_entries.empty()) << state;
  }
}

}  // namespace
}  // namespace topickeeper::testing

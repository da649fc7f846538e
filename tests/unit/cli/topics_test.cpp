#include "tests/unit/cli/command_fixture.h"

namespace topickeeper::testing {
namespace {

using TopicsCommand = CommandTest;
using ConfigsCommand = CommandTest;

TEST_F(TopicsCommand, DescribesInKafkasFormat) {
  EXPECT_EQ(run("topics --describe --topic ord.*").out,
            "Topic: orders\tTopicId: id-of-orders\tPartitionCount: 2\tReplicationFactor: 2"
            "\tConfigs: retention.ms=604800000\n"
            "\tTopic: orders\tPartition: 0\tLeader: 1\tReplicas: 1,2\tIsr: 1,2"
            "\tElr: N/A\tLastKnownElr: N/A\n"
            "\tTopic: orders\tPartition: 1\tLeader: 2\tReplicas: 2,3\tIsr: 2,3"
            "\tElr: N/A\tLastKnownElr: N/A\n");
  EXPECT_THAT(run("topics --describe --output json").out, HasSubstr(R"("partitionCount": 2)"));
  EXPECT_THAT(run("topics --describe --topic ordres").err, HasSubstr("did you mean 'orders'?"));
}

TEST_F(TopicsCommand, CreatesGrowsAndDeletes) {
  const std::string create = "topics --create --topic a --partitions 1 --replication-factor 1";
  EXPECT_EQ(run(create).out, "Created topic a.\n");
  EXPECT_EQ(run(create).err, "error: Topic 'a' already exists.\n");
  EXPECT_EQ(run(create + " --if-not-exists").exit, 0);
  EXPECT_EQ(run("topics --alter --topic a --partitions 3").exit, 0);
  EXPECT_EQ(cluster.state.topics.at("a").assignment.size(), 3);
  EXPECT_EQ(run("topics --alter --topic a --partitions 2").exit, 3);
  EXPECT_EQ(run("topics --delete --topic a").out, "Deleted topic a.\n");
  EXPECT_EQ(run("topics --list").out, "orders\n");
}

TEST_F(TopicsCommand, DoesNotLetADotInANameDeleteAnotherTopic) {
  const CommandOutput output = run("topics --delete --topic or.ers");
  EXPECT_EQ(output.exit, 1);
  EXPECT_THAT(output.err, HasSubstr("as a pattern it matches orders"));
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ConfigsCommand, AltersATopicAndKeepsItsOtherConfigs) {
  EXPECT_EQ(run("configs --alter --topic orders --add-config max.message.bytes=2000000").out,
            "Completed updating config for topic orders.\n");
  EXPECT_EQ(cluster.state.topics.at("orders").config,
            (ConfigMap{{"max.message.bytes", "2000000"}, {"retention.ms", "604800000"}}));
  EXPECT_THAT(run("configs --describe --entity-type topics --entity-name orders").out,
              StartsWith("Dynamic configs for topic orders are:\n  max.message.bytes=2000000 "));
}

TEST_F(ConfigsCommand, RejectsTheRemovalOfAMisspeltKey) {
  EXPECT_EQ(run("configs --alter --topic orders --delete-config retention.mss").exit, 1);
  EXPECT_EQ(cluster.writes_made, 0);
}

TEST_F(ConfigsCommand, PairsNamesWithTypesInTheOrderGiven) {
  EXPECT_EQ(run("configs --alter --entity-type clients --entity-type users --entity-default "
                "--entity-name alice --add-config producer_byte_rate=1024")
                .exit,
            0);
  EXPECT_EQ(run("configs --describe --entity-type users --entity-type clients").out,
            "Quota configs for user-principal 'alice', the default client-id are "
            "producer_byte_rate=1024.0\n");
}

}  // namespace
}  // namespace topickeeper::testing

#include <array>

#include "tests/contract/contract.h"

namespace topickeeper::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::UnorderedElementsAre;

TEST_P(Contract, ListsLiveBrokersWithTheirRacks) {
  const State state = reader().read_cluster().value();
  EXPECT_NE(state.cluster_id, "");
  EXPECT_FALSE(state.write_block);
  std::string racks;
  for (const auto& [id, broker] : state.brokers) racks += std::to_string(id) + broker.rack;
  EXPECT_EQ(racks, "1a2b3c");
}

TEST_P(Contract, AskingAboutAMissingTopicDoesNotCreateIt) {
  State state = read(topic_key(topic));
  tested().backend.inspector->read_usage(std::array{topic}, state);
  EXPECT_TRUE(state.topics.empty());
  EXPECT_TRUE(state.health.empty());
  EXPECT_TRUE(state.usage.empty());
  tested().pause();
  EXPECT_FALSE(reader().read_cluster().value().topics.contains(topic));
}

TEST_P(Contract, ACreatedTopicIsAsWrittenAndLedByItsFirstReplicas) {
  const TopicState created = create({{2, 1}, {3, 2}}, {{"segment.ms", "600000"}});
  EXPECT_EQ(created.assignment, (Assignment{{2, 1}, {3, 2}}));
  EXPECT_EQ(created.config, (ConfigMap{{"segment.ms", "600000"}}));
  const State state = read(topic_key(topic));
  EXPECT_EQ(state.health_of(topic, 1).leader, 3);
  EXPECT_THAT(state.health_of(topic, 1).in_sync, UnorderedElementsAre(2, 3));
  EXPECT_EQ(reader().read_cluster().value().topics.at(topic), created);
}

TEST_P(Contract, ANameCollidesWithAnotherWritersTopicOnlyWhileThatExists) {
  create({{1}});
  const std::string alike = topic + ".other";
  const Write theirs = CreateTopic{alike, 1, 1, {{1}}};
  const Write ours = CreateTopic{other, 1, 1, {{1}}};
  ASSERT_EQ(tested().concurrent_writer->write({&theirs, 1}).at(0).kind, Kind::accepted);
  await_topic(alike, [](const TopicState&) { return true; });
  EXPECT_EQ(write(ours), Kind::rejected);
  remove(alike);
  EXPECT_EQ(write(ours), Kind::accepted);
  await_topic(other, [](const TopicState&) { return true; });
  EXPECT_EQ(write(theirs), Kind::rejected);
}

TEST_P(Contract, CreatingATopicThatExistsIsStaleAndChangesNothing) {
  const TopicState created = create({{1}});
  EXPECT_EQ(write(CreateTopic{topic, 2, 1, {{2}, {3}}, {{"segment.ms", "600000"}}}), Kind::stale);
  EXPECT_EQ(read(topic_key(topic)).topics.at(topic), created);
}

TEST_P(Contract, ANameThatCollidesIsRejected) {
  ASSERT_EQ(write(CreateTopic{other, 1, 1, {{1}}}), Kind::accepted);
  await_topic(other, [](const TopicState&) { return true; });
  EXPECT_EQ(write(CreateTopic{topic + ".other", 1, 1, {{1}}}), Kind::rejected);
}

TEST_P(Contract, TheBrokerPlacesReplicasOnlyIfItHasThatCapability) {
  if (!read(topic_key(topic)).capabilities.places_replicas) {
    EXPECT_EQ(write(CreateTopic{topic, 2, 3}), Kind::rejected);
    return;
  }
  ASSERT_EQ(write(CreateTopic{topic, 2, 3}), Kind::accepted);
  const TopicState created = await_topic(topic, [](const TopicState&) { return true; });
  EXPECT_THAT(created.assignment,
              ElementsAre(UnorderedElementsAre(1, 2, 3), UnorderedElementsAre(1, 2, 3)));
}

TEST_P(Contract, GrowsOnceHoweverOftenItIsAsked) {
  const TopicState created = create({{1}});
  const AddPartitions add{topic, created.identity, {{1}}, 2, {{3}, {2}}};
  EXPECT_EQ(write(add), Kind::accepted);
  EXPECT_EQ(write(add), Kind::stale);
  const TopicState grown =
      await_topic(topic, [](const TopicState& live) { return live.assignment.size() > 1; });
  EXPECT_EQ(grown.assignment, (Assignment{{1}, {3}, {2}}));
  EXPECT_EQ(grown.identity, created.identity);
}

TEST_P(Contract, AltersOnlyTheKeysThatItNames) {
  const TopicState created = create({{1}}, {{"segment.ms", "600000"}, {"flush.ms", "5"}});
  EXPECT_EQ(write(AlterConfig{topic_key(topic),
                              created.identity,
                              {{"flush.ms", "5", {}}, {"retention.ms", {}, "7000000"}}}),
            Kind::accepted);
  EXPECT_EQ(
      await_topic(topic, [&](const TopicState& live) { return live.config != created.config; })
          .config,
      (ConfigMap{{"retention.ms", "7000000"}, {"segment.ms", "600000"}}));
}

TEST_P(Contract, AnAlterThatExpectsOtherValuesIsStale) {
  const TopicState created = create({{1}}, {{"segment.ms", "600000"}});
  const ResourceKey key = topic_key(topic);
  EXPECT_EQ(write(AlterConfig{key, created.identity, {{"segment.ms", "700000", "800000"}}}),
            Kind::stale);
  EXPECT_EQ(write(AlterConfig{key, created.identity, {{"flush.ms", {}, "5"}}, ConfigMap()}),
            Kind::stale);
  EXPECT_EQ(read(key).topics.at(topic), created);
}

TEST_P(Contract, NoWriteReachesARecreatedTopicOfTheSameName) {
  const TopicIdentity gone = create({{1}}).identity;
  remove(topic);
  const TopicState recreated = create({{1}});
  EXPECT_EQ(same_topic(gone, recreated.identity), false);
  EXPECT_EQ(write(AlterConfig{topic_key(topic), gone, {{"flush.ms", {}, "5"}}}), Kind::stale);
  EXPECT_EQ(write(AddPartitions{topic, gone, {{1}}, 1, {{2}}}), Kind::stale);
  EXPECT_EQ(write(Reassign{topic, gone, {{0, {1}, {2}}}}), Kind::stale);
  EXPECT_EQ(write(DeleteTopic{topic, gone, 1}), Kind::stale);
  EXPECT_EQ(read(topic_key(topic)).topics.at(topic), recreated);
}

TEST_P(Contract, ADeleteTakesTheConfigWithItAndIsStaleIfTheTopicHasGrown) {
  const TopicState created = create({{1}, {2}}, {{"flush.ms", "5"}});
  EXPECT_EQ(write(DeleteTopic{topic, created.identity, 1}), Kind::stale);
  remove(topic);
  EXPECT_EQ(write(DeleteTopic{topic, created.identity, 2}), Kind::stale);
  EXPECT_EQ(create({{1}}).config, ConfigMap());
}

TEST_P(Contract, EachWriteOfABatchHasItsOwnOutcome) {
  create({{1}});
  EXPECT_THAT(
      write_all({CreateTopic{topic, 1, 1, {{1}}}, CreateTopic{topic + "_twice", 1, 2, {{1, 1}}},
                 CreateTopic{other, 1, 1, {{2}}}}),
      ElementsAre(Kind::stale, Kind::rejected, Kind::accepted));
  EXPECT_EQ(await_topic(other, [](const TopicState&) { return true; }).assignment, Assignment{{2}});
}

TEST_P(Contract, ANewTopicIsKnownToBeEmptyAndUnread) {
  create({{1}});
  await(topic_key(topic), [&](State state) {
    tested().backend.inspector->read_usage(std::array{topic}, state);
    const TopicUsage& usage = state.usage.at(topic);
    return usage.records == 0 && usage.active_groups == std::vector<std::string>();
  });
}

}  // namespace
}  // namespace topickeeper::testing

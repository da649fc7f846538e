#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"

// Clusters hold these names and bytes, so they never change. A new version gets tests beside them.
namespace topickeeper {
namespace {

TEST(StoreEntries, KeepTheirNames) {
  EXPECT_EQ(owner_entry_key("orders").name, "owners/orders");
  EXPECT_EQ(pause_entry_key("a.*").name, "pauses/612e2a");
  EXPECT_EQ(move_entry_key("orders").name, "moves/orders");
  EXPECT_EQ(throttle_entry_key(topic_key("orders")).name, "throttles/topic.orders");
  EXPECT_EQ(throttle_entry_key({ResourceKind::broker, "3"}).name, "throttles/broker.3");
}

TEST(StoreEntries, OfEntityOwnersKeepTheirNames) {
  const std::vector<std::pair<ResourceKey, std::string>> cases = {
      {{ResourceKind::broker, "3"}, "broker.3"},
      {key_of(QuotaEntity{"CN=a", "<default>"}),
       "quota.users%2FCN%253Da%2Fclients%2F%3Cdefault%3E"},
      {key_of(AclBinding{"topic", "orders", true, "User:a", "read"}),
       "acl.topic%2Fprefixed%2Forders%2FUser%253Aa%2Fread%2Fallow%2F%252A"},
  };
  for (const auto& [resource, item] : cases) {
    EXPECT_EQ(owner_entry_key(resource).name, "entity-owners/" + item);
    EXPECT_EQ(owned_entity(item), resource) << item;
  }
}

TEST(StoreEntries, AnOwnerOfVersion1Opens) {
  const auto record = decode_owner_entry(
      R"({"identity":{"creation":111,"id":"b3JkZXJz"},"owner":"payments","version":1})");
  ASSERT_TRUE(record);
  EXPECT_EQ(record->owner, "payments");
  EXPECT_EQ(record->identity, (TopicIdentity{"b3JkZXJz", 111}));
}

TEST(StoreEntries, APauseOfVersion1Opens) {
  const auto record = decode_pause_entry(R"({"glob":"a.*","until":1798204285674,"version":1})");
  ASSERT_TRUE(record);
  EXPECT_EQ(*record, (PauseEntry{"a.*", 1798204285674}));
}

TEST(StoreEntries, AMoveOfVersion1Opens) {
  const auto record = decode_move_entry(
      R"({"identity":{"creation":111,"id":"b3JkZXJz"},)"
      R"("moves":[{"from":[1,2],"partition":7,"to":[1,3]}],"throttle":52428800,"version":1})");
  ASSERT_TRUE(record);
  EXPECT_EQ(record->identity, (TopicIdentity{"b3JkZXJz", 111}));
  EXPECT_EQ(record->moves, (std::vector<Move>{{7, {1, 2}, {1, 3}}}));
  EXPECT_EQ(record->throttle, 52428800);
}

TEST(StoreEntries, AThrottleOfVersion1Opens) {
  const auto record = decode_throttle_entry(
      R"({"keys":{"follower.replication.throttled.rate":{"found":null,"ours":["5"]},)"
      R"("leader.replication.throttled.rate":{"found":"9","ours":["5","6"]}},)"
      R"("resource":{"kind":"broker","name":"3"},"version":1})");
  ASSERT_TRUE(record);
  EXPECT_EQ(record->resource, (ResourceKey{ResourceKind::broker, "3"}));
  EXPECT_EQ(record->keys.at("follower.replication.throttled.rate").found, std::nullopt);
  const ThrottleValues& leader = record->keys.at("leader.replication.throttled.rate");
  EXPECT_EQ(leader.found, "9");
  EXPECT_THAT(leader.ours, testing::ElementsAre("5", "6"));
}

TEST(StoreEntries, AThrottleThatIsBeingRestoredKeepsItsMark) {
  const std::string stored =
      R"({"keys":{},"resource":{"kind":"broker","name":"3"},"restoring":"0a1b","version":1})";
  const auto record = decode_throttle_entry(stored);
  ASSERT_TRUE(record);
  EXPECT_EQ(record->restoring, "0a1b");
  EXPECT_EQ(encode(*record), stored);
}

TEST(StoreEntries, OfANewerVersionAreRefusedByNumber) {
  const auto problem = [](const auto& record) { return record ? "" : record.error().message; };
  const std::string_view newer = R"({"version":2})";
  const std::vector<std::string> problems = {
      problem(decode_owner_entry(newer)), problem(decode_pause_entry(newer)),
      problem(decode_move_entry(newer)), problem(decode_throttle_entry(newer))};
  EXPECT_THAT(problems, testing::Each(testing::HasSubstr("format version 2")));
}

}  // namespace
}  // namespace topickeeper

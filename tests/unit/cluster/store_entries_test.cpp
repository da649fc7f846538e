#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/resources/entities.h"
#include "cluster/store/entries.h"

// Live clusters hold these names and bytes, so they must never change. Add new tests for a new
// version.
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
      {key_of(AclBinding{.type = "topic",
                         .name = "orders",
                         .prefixed = true,
                         .principal = "User:a",
                         .operation = "read"}),
       "acl.topic%2Fprefixed%2Forders%2FUser%253Aa%2Fread%2Fallow%2F%252A"},
  };
  for (const auto& [resource, item] : cases) {
    EXPECT_EQ(owner_entry_key(resource).name, "entity-owners/" + item);
    EXPECT_EQ(owned_entity(item), resource) << item;
  }
}

TEST(StoreEntries, AnOwnerOfVersion1Opens) {
  const auto entry = decode_owner_entry(
      R"({"identity":{"creation":111,"id":"b3JkZXJz"},"owner":"payments","version":1})");
  ASSERT_TRUE(entry);
  EXPECT_EQ(entry->owner, "payments");
  EXPECT_EQ(entry->identity, (TopicIdentity{"b3JkZXJz", 111}));
}

TEST(StoreEntries, APauseOfVersion1Opens) {
  const auto entry = decode_pause_entry(R"({"glob":"a.*","until":1798204285674,"version":1})");
  ASSERT_TRUE(entry);
  EXPECT_EQ(*entry, (PauseEntry{"a.*", 1798204285674}));
}

TEST(StoreEntries, AMoveOfVersion1Opens) {
  const auto entry = decode_move_entry(
      R"({"identity":{"creation":111,"id":"b3JkZXJz"},)"
      R"("moves":[{"from":[1,2],"partition":7,"to":[1,3]}],"throttle":52428800,"version":1})");
  ASSERT_TRUE(entry);
  EXPECT_EQ(entry->identity, (TopicIdentity{"b3JkZXJz", 111}));
  EXPECT_EQ(entry->moves, (std::vector<Move>{{7, {1, 2}, {1, 3}}}));
  EXPECT_EQ(entry->throttle, 52428800);
}

TEST(StoreEntries, AThrottleOfVersion1Opens) {
  const auto entry = decode_throttle_entry(
      R"({"keys":{"follower.replication.throttled.rate":{"found":null,"ours":["5"]},)"
      R"("leader.replication.throttled.rate":{"found":"9","ours":["5","6"]}},)"
      R"("resource":{"kind":"broker","name":"3"},"version":1})");
  ASSERT_TRUE(entry);
  EXPECT_EQ(entry->resource, (ResourceKey{ResourceKind::broker, "3"}));
  EXPECT_EQ(entry->keys.at("follower.replication.throttled.rate").original, std::nullopt);
  const ThrottleValues& leader = entry->keys.at("leader.replication.throttled.rate");
  EXPECT_EQ(leader.original, "9");
  EXPECT_THAT(leader.ours, testing::ElementsAre("5", "6"));
}

TEST(StoreEntries, AThrottleThatIsBeingRestoredKeepsItsToken) {
  const std::string stored =
      R"({"keys":{},"resource":{"kind":"broker","name":"3"},"restoring":"0a1b","version":1})";
  const auto entry = decode_throttle_entry(stored);
  ASSERT_TRUE(entry);
  EXPECT_EQ(entry->restore_token, "0a1b");
  EXPECT_EQ(encode(*entry), stored);
}

TEST(StoreEntries, OfANewerVersionAreRefusedByNumber) {
  const auto problem = [](const auto& entry) { return entry ? "" : entry.error().message; };
  const std::string_view newer = R"({"version":2})";
  const std::vector<std::string> problems = {
      problem(decode_owner_entry(newer)), problem(decode_pause_entry(newer)),
      problem(decode_move_entry(newer)), problem(decode_throttle_entry(newer))};
  EXPECT_THAT(problems, testing::Each(testing::HasSubstr("format version 2")));
}

}  // namespace
}  // namespace topickeeper

#include "cluster/resources/topic_name.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(TopicName, FollowsKafkasRules) {
  for (const char* name : {"a", "A-b_c.9", "...", "__x"})
    EXPECT_TRUE(check_topic_name(name)) << name;
  for (const char* name : {"", ".", "..", "a b", "a/b", "é"})
    EXPECT_FALSE(check_topic_name(name)) << name;
  EXPECT_TRUE(check_topic_name(std::string(249, 'a')));
  EXPECT_FALSE(check_topic_name(std::string(250, 'a')));
}

TEST(TopicName, InternalAndCollidingNames) {
  EXPECT_TRUE(is_internal_topic("__consumer_offsets", "store"));
  EXPECT_TRUE(is_internal_topic("_topickeeper", "store"));
  EXPECT_TRUE(is_internal_topic("store", "store"));
  EXPECT_FALSE(is_internal_topic("_schemas", "store"));
  EXPECT_EQ(collision_key("pay.in"), collision_key("pay_in"));
  EXPECT_NE(collision_key("pay-in"), collision_key("pay_in"));
}

}  // namespace
}  // namespace topickeeper

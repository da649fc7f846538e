#include "zk/format/znodes.h"

#include <gmock/gmock.h>

#include "zk/format/acl_znodes.h"
#include "zk/types.h"

namespace topickeeper::zk {
namespace {

TEST(Znodes, AMovingPartitionsTargetLeavesOutWhatIsBeingRemoved) {
  const auto node = decode_topic(
      R"({"version":2,"partitions":{"0":[3,2,1],"1":[1]},"adding_replicas":{"0":[3]},"removing_replicas":{"0":[1]}})");
  ASSERT_TRUE(node);
  EXPECT_EQ(node->moving, (std::map<int, Replicas>{{0, {3, 2}}}));
}

TEST(Znodes, DamagedTopicsAreErrors) {
  for (const char* data : {"", "[]", "{}", R"({"partitions":{}})", R"({"partitions":{"1":[1]}})",
                           R"({"partitions":{"x":[1]}})", R"({"partitions":{"0":["1"]}})",
                           R"({"partitions":{"0":[]}})", R"({"partitions":{"0":[4294967297]}})",
                           R"({"partitions":{"0":[1],"00":[1]}})"}) {
    EXPECT_FALSE(decode_topic(data)) << data;
  }
}

TEST(Znodes, ADamagedConfigIsNeverReadAsEmpty) {
  EXPECT_EQ(decode_config("").value(), ConfigMap());
  EXPECT_FALSE(decode_config("retention.ms=5"));
  EXPECT_FALSE(decode_config(R"({"version":1,"config":{"retention.ms":5}})"));
}

TEST(Znodes, ANewTopicReadsBack) {
  const Assignment assignment(11, {3, 1, 20});
  EXPECT_EQ(decode_topic(encode_new_topic(assignment)).value().assignment, assignment);
}

TEST(Znodes, ANewTopicListsItsPartitionsInNumericOrder) {
  EXPECT_EQ(encode_new_topic({{1, 2}, {2, 1}}),
            R"({"version":1,"partitions":{"0":[1,2],"1":[2,1]}})");
  EXPECT_TRUE(encode_new_topic(Assignment(11, {7})).ends_with(R"("9":[7],"10":[7]}})"));
}

TEST(Znodes, ANewConfigIsEscaped) {
  const auto encoded = [](const ConfigMap& config) {
    return with_config_changed("", diff_configs({}, config));
  };
  EXPECT_EQ(encoded({}), R"({"config":{},"version":1})");
  EXPECT_EQ(encoded({{"a", ""}, {"b", "x,y:*"}}), R"({"config":{"a":"","b":"x,y:*"},"version":1})");
  EXPECT_EQ(encoded({{"\"", "\\"}, {"line", "a\nb"}}),
            R"({"config":{"\"":"\\","line":"a\nb"},"version":1})");
  EXPECT_EQ(decode_config(encoded({{"a", "\xff"}})).value(), (ConfigMap{{"a", "\ufffd"}}));
}

TEST(Znodes, EditsKeepUnknownFields) {
  EXPECT_EQ(with_partitions_added(R"({"partitions":{"0":[1]},"topic_id":"x","v":[7]})", {{2}}),
            R"({"partitions":{"0":[1],"1":[2]},"topic_id":"x","v":[7]})");
  EXPECT_EQ(
      with_config_changed(R"({"config":{"a":"1","b":"2"},"v":7,"version":1})", {{"a", "1", {}}}),
      R"({"config":{"b":"2"},"v":7,"version":1})");
}

TEST(Address, HostsAndChroot) {
  const auto address = parse_address("a:1, [::1]:2,c/kafka/prod/");
  ASSERT_TRUE(address);
  ASSERT_EQ(address->servers.size(), 3U);
  EXPECT_EQ(address->servers[1].host, "::1");
  EXPECT_EQ(address->servers[2].port, 2181);
  EXPECT_EQ(address->chroot, "/kafka/prod");
  for (const char* bad : {"", "a:0", "a:x", "a:1/k,b:1/k", ":1"})
    EXPECT_FALSE(parse_address(bad)) << bad;
}

TEST(Znodes, AnEditKeepsAnUnknownAclThatHasNoPrincipal) {
  const std::string node =
      R"({"version":1,"acls":[{"operation":"Later","permissionType":"Deny"}]})";
  const AclBinding binding{
      .type = "topic", .name = "t", .principal = "User:a", .operation = "read"};
  const std::string edited = with_acls_edited(node, {{binding, true}}).value();
  EXPECT_EQ(decode_acls(edited, binding).value().size(), 1U);
  EXPECT_TRUE(has_unknown_acls(edited));
}

TEST(Znodes, ANodeThatIsTooDeepToWriteBackIsDamaged) {
  const std::string deep = std::string(400'000, '[') + std::string(400'000, ']');
  const std::string start = R"({"version":1,"config":{},"acls":[],"partitions":{"0":[1]},"x":)";
  const std::string node = start + deep + "}";
  EXPECT_EQ(decode_config(node).error().message, "it is nested deeper than the limit of 64");
  EXPECT_FALSE(decode_topic(node));
  EXPECT_FALSE(decode_acls(node, {}));
  EXPECT_TRUE(decode_config(start + R"("\")" + deep + R"("})"));
}

}  // namespace
}  // namespace topickeeper::zk

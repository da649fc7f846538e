#include <gtest/gtest.h>

#include "cluster/resources/entities.h"
#include "zk/format/znodes.h"

namespace topickeeper::zk {
namespace {

TEST(ZnodeName, FollowsZooKeeperForAcls) {
  const auto storable = [](const std::string& name) {
    return check_znode_names(key_of(
        AclBinding{.type = "group", .name = name, .principal = "User:a/b", .operation = "read"}));
  };
  for (const char* name : {"*", "a b", "...", "gr\u00fc\u00dfe", "\u65e5\u672c"})
    EXPECT_TRUE(storable(name)) << name;
  for (const char* name : {"", ".", "..", "a/b", "a\n", "\u0085", "\ue000", "\U0001f600", "\xff"})
    EXPECT_FALSE(storable(name)) << name;
}

TEST(ZnodeName, KnowsThatQuotasAreEscaped) {
  EXPECT_TRUE(check_znode_names(key_of(QuotaEntity{"a/\U0001f600", "<default>"})));
  EXPECT_TRUE(check_znode_names(all_of_kind(ResourceKind::quota)));
  EXPECT_FALSE(check_znode_names(key_of(QuotaEntity{".."})));
  EXPECT_FALSE(check_znode_names(key_of(QuotaEntity{"a", "."})));
}

TEST(Registration, GivesAnUpperBoundOnlyWhereNewBrokersCannotWriteIt) {
  const auto bounds = [](int version) {
    return release_of_registration(fmt::format(R"({{"version":{}}})", version));
  };
  EXPECT_EQ(bounds(5).at_least, (KafkaVersion{2, 7}));
  EXPECT_EQ(bounds(3).at_most, (KafkaVersion{0, 10, 1}));
  for (const int version : {2, 4, 5}) EXPECT_FALSE(bounds(version).at_most) << version;
  EXPECT_FALSE(release_of_registration("{}").at_least);
}

}  // namespace
}  // namespace topickeeper::zk

#include "spec/offset_file.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(OffsetFile, AnExportIsReadBack) {
  for (const bool in_zookeeper : {false, true}) {
    const ConsumerGroup group{
        .name = "a,\"b\"", .in_zookeeper = in_zookeeper, .offsets = {{{"orders", 3}, 42}}};
    const SavedOffset saved =
        parse_offset_file(to_offset_file(group, GroupColumn::include)).value().at(0);
    EXPECT_EQ(saved.group, group.name);
    EXPECT_EQ(saved.in_zookeeper, in_zookeeper);
    EXPECT_EQ(saved.offset, group.offsets.at(saved.partition));
  }
  EXPECT_TRUE(parse_offset_file("t,0,1\nt,0\n").error().message.starts_with("2: "));
}

}  // namespace
}  // namespace topickeeper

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

TEST(OffsetFile, AGroupsNameStaysTextInASpreadsheet) {
  for (const std::string name : {"=1+1", "-a", "@a,b", "'=a", "'a", " a ", "/consumers/x"}) {
    const std::string line =
        to_offset_file({.name = name, .offsets = {{{"t", 0}, 1}}}, GroupColumn::include);
    EXPECT_NE(line.find_first_of("=+-@"), line.find_first_not_of('"')) << line;
    EXPECT_EQ(parse_offset_file(line).value().at(0).group, name);
  }
}

TEST(OffsetFile, IsReadAsSpreadsheetsSaveIt) {
  using namespace std::string_literals;
  for (const std::string& text :
       {"\xef\xbb\xbfg,t,0,1\r\n"s, " g , t , 0 , 1 \n,,,\n"s, "\"g\", \"t\",\"0\",\"1\"\r"s,
        "\xff\xfeg\0,\0t\0,\0000\0,\0001\0"s}) {
    const std::vector<SavedOffset> saved = parse_offset_file(text).value();
    ASSERT_EQ(saved.size(), 1U);
    EXPECT_EQ(saved[0].group, "g");
    EXPECT_EQ(saved[0].partition, (TopicPartition{"t", 0}));
    EXPECT_EQ(saved[0].offset, 1);
  }
}

}  // namespace
}  // namespace topickeeper

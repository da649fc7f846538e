#include "spec/offset_file.h"

#include <gmock/gmock.h>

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
  for (const std::string name :
       {"=1+1", "-a", "@a,b", "'=a", "'a", " a ", "/consumers/x", "\x01z", "\xef\xbb\xbfz"}) {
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
        "g;t;0;1\n;;;\n"s, "g\tt\t0\t1\n"s, "g,t,0,1,,\n"s,
        "Group,Topic,Partition,Offset\ng,t,0,1"s, "\xff\xfeg\0,\0t\0,\0000\0,\0001\0"s}) {
    const std::vector<SavedOffset> saved = parse_offset_file(text).value();
    ASSERT_EQ(saved.size(), 1U);
    EXPECT_EQ(saved[0].group, "g");
    EXPECT_EQ(saved[0].partition, (TopicPartition{"t", 0}));
    EXPECT_EQ(saved[0].offset, 1);
  }
}

TEST(OffsetFile, WhatCouldBeMisreadIsAnError) {
  using namespace std::string_literals;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"t,0,1.23E+11", "the offset is not a number in plain digits"},
      {"t,0,\"1,234\"", "the offset is not a number in plain digits"},
      {"t;0;1.234", "the offset is not a number in plain digits"},
      {"g,t,0,", "the partition is not a number in plain digits"},
      {"topic,offset,partition", "the partition is not a number in plain digits"},
      {"g,a b,0,1", "the topic is not a valid name"},
      {"g,t,0,1,2", "expected [GROUP,]TOPIC,PARTITION,OFFSET"},
      {"t,0,\"12", "a quote is not closed"},
      {"group\0,t,0,1"s, "this is not text"},
  };
  for (const auto& [text, expected] : cases) {
    const auto parsed = parse_offset_file("t,1,1\n" + text);
    ASSERT_FALSE(parsed) << text;
    EXPECT_THAT(parsed.error().message,
                testing::AllOf(testing::StartsWith("2: "), testing::HasSubstr(expected)));
  }
}

}  // namespace
}  // namespace topickeeper

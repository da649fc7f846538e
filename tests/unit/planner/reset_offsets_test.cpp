#include "planner/commands/reset_offsets.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

TEST(Offsets, AResetStaysInsideTheLog) {
  using Kind = OffsetTarget::Kind;
  const OffsetFacts facts{.committed = 15, .log = LogRange{10, 20}};
  const std::vector<std::pair<OffsetTarget, int64_t>> cases = {
      {{Kind::earliest}, 10},         {{Kind::latest}, 20},           {{Kind::time, 5}, 20},
      {{Kind::offset, 3}, 10},        {{Kind::offset, 12}, 12},       {{Kind::shift, -2}, 13},
      {{Kind::shift, INT64_MIN}, 10}, {{Kind::shift, INT64_MAX}, 20},
  };
  for (const auto& [target, expected] : cases) {
    EXPECT_EQ(new_offset(target, facts).value().offset, expected);
  }
  EXPECT_FALSE(new_offset({Kind::shift, 1}, {.log = facts.log}));
  EXPECT_FALSE(new_offset({Kind::latest}, {.committed = 15}));
}

TEST(Offsets, ATimeIsInUtcUnlessItHasAZone) {
  for (const char* text : {"2001-09-09T01:46:40.000", "2001-09-09T01:46:40Z",
                           "2001-09-09T03:46:40.000+02", "2001-09-09T00:16:40.000-01:30"}) {
    EXPECT_EQ(parse_datetime(text).value(), 1'000'000'000'000) << text;
  }
  for (const char* text : {"", "2001-09-09", "2001-02-30T00:00:00", "2001-09-09T01:46:40+",
                           "2001-09-09T01:46:40.5", "1969-12-31T23:59:59.999"}) {
    EXPECT_FALSE(parse_datetime(text)) << text;
  }
}

TEST(Offsets, AnExportIsReadBack) {
  for (const bool in_zookeeper : {false, true}) {
    const ConsumerGroup group{
        .name = "a,\"b\"", .in_zookeeper = in_zookeeper, .offsets = {{{"orders", 3}, 42}}};
    const SavedOffset saved = parse_offset_file(to_offset_file(group, true)).value().at(0);
    EXPECT_EQ(saved.group, group.name);
    EXPECT_EQ(saved.in_zookeeper, in_zookeeper);
    EXPECT_EQ(saved.offset, group.offsets.at(saved.where));
  }
  EXPECT_TRUE(parse_offset_file("t,0,1\nt,0\n").error().message.starts_with("2: "));
}

}  // namespace
}  // namespace topickeeper

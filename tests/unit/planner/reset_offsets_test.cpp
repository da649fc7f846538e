#include "planner/commands/reset_offsets.h"

#include <gtest/gtest.h>

namespace topickeeper {
namespace {

// "t-0=5 t-1=7", or the error.
std::string planned_offsets(const OffsetResetRequest& request, const ByName<int>& partition_counts,
                            const LogRanges& logs, std::vector<std::string>& warnings) {
  const ConsumerGroup group{.name = "g", .offsets = {{{"t", 0}, 15}, {{"u", 0}, 16}}};
  const auto offsets = offset_reset_targets(request, group, partition_counts)
                           .and_then([&](const OffsetTargets& targets) {
                             return plan_offset_reset(targets, group.offsets, logs, warnings);
                           });
  if (!offsets) return offsets.error().message;
  std::string text;
  for (const auto& [partition, offset] : *offsets)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", to_string(partition), offset);
  return text;
}

TEST(OffsetReset, StaysInsideTheLogAndWarnsIfThatChangesTheOffset) {
  using Kind = OffsetTarget::Kind;
  struct Case {
    OffsetTarget target;
    const char* expected;
    size_t warnings = 0;
  };
  const std::vector<Case> cases = {
      {{Kind::earliest}, "t-0=10"},
      {{Kind::latest}, "t-0=20"},
      {{Kind::time, 5}, "t-0=20"},
      {{Kind::offset, 3}, "t-0=10", 1},
      {{Kind::offset, 12}, "t-0=12"},
      {{Kind::shift, -2}, "t-0=13"},
      {{Kind::shift, INT64_MIN}, "t-0=10", 1},
      {{Kind::shift, INT64_MAX}, "t-0=20", 1},
  };
  for (const Case& c : cases) {
    std::vector<std::string> warnings;
    EXPECT_EQ(planned_offsets({{{"t", {0}}}, c.target}, {}, {{{"t", 0}, {10, 20}}}, warnings),
              c.expected);
    EXPECT_EQ(warnings.size(), c.warnings) << c.expected;
  }
}

TEST(OffsetReset, ChoosesPartitionsAndOffsets) {
  using Kind = OffsetTarget::Kind;
  const OffsetTarget to_12{Kind::offset, 12};
  const ByName<std::set<int>> whole_t = {{"t", {}}};
  const ByName<std::set<int>> t0 = {{"t", {0}}};
  const ByName<std::set<int>> t1 = {{"t", {1}}};
  const auto saved = [](const std::string& text) { return parse_offset_file(text).value(); };
  struct Case {
    const char* name;
    OffsetResetRequest request;
    const char* expected;
    ByName<int> partition_counts{};
    LogRanges logs{};
  };
  const std::vector<Case> cases = {
      {"all topics", {.target = to_12}, "t-0=12 u-0=12"},
      {"a whole topic", {whole_t, to_12}, "t-0=12 t-1=12", {{"t", 2}}},
      {"a whole topic without brokers", {whole_t, to_12}, "t-0=12"},
      {"one partition", {t1, to_12}, "t-1=12"},
      {"a time with a later record",
       {t0, {Kind::time, 5}},
       "t-0=17",
       {},
       {{{"t", 0}, {10, 20, 17}}}},
      {"a shift without an offset",
       {t1, {Kind::shift, 1}},
       "t-1: the group has no offset there to start from"},
      {"the end without brokers",
       {t0, {Kind::latest}},
       "t-0: only a broker can tell where its log starts and ends"},
      {"an impossible log",
       {t0, to_12},
       "t-0: its log ends before it starts",
       {},
       {{{"t", 0}, {20, 10}}}},
      {"a file", {.saved = saved("t,0,1\ng,u,3,2\nother,u,4,3")}, "t-0=1 u-3=2"},
      {"part of a file", {.topics = whole_t, .saved = saved("t,0,1\nu,0,2")}, "t-0=1"},
      {"a file that disagrees", {.saved = saved("t,0,1\nt,0,2")}, "the file gives t-0 two offsets"},
      {"a file for another group", {.saved = saved("other,t,0,1")}, "there is no offset to reset"},
  };
  for (const Case& c : cases) {
    std::vector<std::string> warnings;
    EXPECT_EQ(planned_offsets(c.request, c.partition_counts, c.logs, warnings), c.expected)
        << c.name;
  }
}

TEST(OffsetReset, IsRefusedWhileTheGroupHasMembers) {
  EXPECT_FALSE(offset_reset_refusal({.state = "Empty"}));
  EXPECT_TRUE(offset_reset_refusal({.state = "Stable", .members = {{.id = "a"}}}));
}

}  // namespace
}  // namespace topickeeper

#include <gtest/gtest.h>

#include "tests/unit/planner/relocate_scenario.h"

namespace topickeeper::testing::relocating {
namespace {

std::vector<int> replicas_by_broker(const Assignment& assignment, int brokers) {
  std::vector<int> counts(brokers);
  for (const Replicas& replicas : assignment) {
    for (const BrokerId id : replicas) ++counts.at(id - 1);
  }
  return counts;
}

TEST(Relocate, PlacesTheFirstTopic) {
  struct Case {
    const char* name;
    Scenario scenario;
    Assignment expected;  // empty if it stays
  };
  const std::vector<Case> cases = {
      {"a skewed cluster is left alone", {"aab", {{{{1, 2}, {1, 2}}}}}, {}},
      {"a broker that is down keeps its replicas", {"a!b", {{{{2, 1}}}}}, {}},
      {"even in a rebalance", {.racks = "!ab", .topics = {{{{1}, {1}}}}, .rebalance = true}, {}},
      {"a pinned topic stays on a drained broker",
       {"ab", {{.current = {{1}}, .pinned = true}}, {1}},
       {}},
      {"an increase appends, in another rack", {"aab", {{{{2}}, 2}}}, {{2, 3}}},
      {"an increase keeps uneven leaders", {"ab", {{{{1}, {1}}, 2}}}, {{1, 2}, {1, 2}}},
      {"an increase passes over a broker that is down", {"a!a", {{{{1}}, 2}, {{{2}}}}}, {{1, 3}}},
      {"an increase counts a replica that is down", {"!a", {{{{1}}, 2}}}, {{1, 2}}},
      {"a decrease keeps rack spread", {"aab", {{{{1, 2, 3}}, 2}}}, {{1, 3}}},
      {"a decrease drops what is out of sync",
       {"aab", {{.current = {{1, 2, 3}}, .factor = 2, .health = {{1, {1, 2}}}}}},
       {{1, 2}}},
      {"a decrease drops what is down", {"!ab", {{{{1, 2, 3}}, 2}}}, {{2, 3}}},
      {"a decrease keeps the acting leader",
       {"abc", {{.current = {{1, 2, 3}}, .factor = 1, .health = {{3, {1, 2, 3}}}}}},
       {{3}}},
      {"a decrease drops the drained replica", {"abc", {{{{1, 2, 3}}, 2}}, {2}}, {{1, 3}}},
      {"a successor takes the position", {"abcb", {{{{1, 2, 3}}}}, {2}}, {{1, 4, 3}}},
      {"a dead broker can be drained", {"!ab", {{{{1, 2}}}}, {1}}, {{3, 2}}},
      {"a drain evens the leaders that it touches",
       {"abc", {{{{1, 2}}}, {{{3}, {3}}}}, {1}},
       {{2, 3}}},
      {"a replica outside the list moves", {"abc", {{{{1, 2}}, {}, {1, 3}}}}, {{1, 3}}},
      {"a replacement takes the place, however busy",
       {"abcd", {{{{1, 2}}}, {{{4}, {4}}}}, {}, {{1, 4}}},
       {{4, 2}}},
      {"a replacement that is there already is a drain",
       {"abc", {{{{2, 1}}}}, {}, {{1, 2}}},
       {{2, 3}}},
      {"a replacement that is not allowed is a drain",
       {"abcd", {{{{1, 2}}, {}, {1, 2, 3}}}, {}, {{1, 4}}},
       {{3, 2}}},
      {"a rebalance widens rack spread",
       {.racks = "aab", .topics = {{{{1, 2}}}, {{{2}}}}, .rebalance = true},
       {{1, 3}}},
      {"a rebalance copies the smallest partitions",
       {.racks = "--",
        .topics = {{.current = {{1}, {1}, {1}, {1}}, .bytes = {90, 2, 70, 1}}},
        .rebalance = true},
       {{1}, {2}, {1}, {2}}},
  };
  for (const Case& c : cases) {
    const PlacementResult<Assignment> result = c.scenario.relocated().front();
    ASSERT_TRUE(result) << c.name << ": " << result.error().message;
    EXPECT_EQ(*result, c.expected) << c.name;
  }
}

TEST(Relocate, NamesTheConstraintThatLeftTooFewBrokers) {
  struct Case {
    Scenario scenario;
    Rule rule;
    std::string ending;
  };
  const std::vector<Case> cases = {
      {{"ab", {{{{1}}, 3}}}, Rule::placement, "only 2 are in the cluster"},
      {{"abc", {{{{1, 2}}, {}, {1}}}}, Rule::placement, "only 1 is listed in brokers"},
      {{"ab", {{{{1, 2}}}}, {2}}, Rule::placement, "only 1 is not drained"},
      {{"a!", {{{{1}}, 2}, {{{2}}}}}, Rule::busy, "only 1 is live"},
      {{"ab", {{{{1}}, {}, {2, 9}}}}, Rule::placement, "9 is neither live nor in any assignment"},
  };
  for (const Case& c : cases) {
    const PlacementResult<Assignment> result = c.scenario.relocated().front();
    ASSERT_FALSE(result) << c.ending;
    EXPECT_EQ(result.error().rule, c.rule) << c.ending;
    EXPECT_TRUE(result.error().message.ends_with(c.ending)) << result.error().message;
  }
}

TEST(Relocate, NewBrokersTakeTheirShareOfEachTopic) {
  // With 20 topics, each move is chosen from a sample of a broker's replicas.
  for (const int topics : {2, 20}) {
    Scenario scenario{.racks = "abcabc", .rebalance = true};
    scenario.topics.assign(topics, {Assignment(30, {1, 2, 3})});
    const Scenario after = scenario.afterwards();
    for (const ScenarioTopic& topic : after.topics) {
      EXPECT_EQ(replicas_by_broker(topic.current, 6), std::vector<int>(6, 15)) << topics;
    }
  }
}

}  // namespace
}  // namespace topickeeper::testing::relocating

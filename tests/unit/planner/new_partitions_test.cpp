#include <algorithm>
#include <set>

#include <gtest/gtest.h>

#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

Assignment created(const State& state, int topics, int partitions, int factor) {
  std::string manifest;
  for (int i = 0; i < topics; ++i) {
    manifest +=
        fmt::format("{{name: t{}, partitions: {}, replicationFactor: {}}},", i, partitions, factor);
  }
  Assignment all;
  const Plan plan = make_plan(declared(manifest), state, {});
  for (const Action& action : plan.actions()) {
    std::ranges::copy(std::get<CreateTopic>(action).assignment, std::back_inserter(all));
  }
  return all;
}

// The highest count on a broker minus the lowest, over each partition's first `depth` replicas.
int unevenness(const State& state, const Assignment& assignment, size_t depth) {
  std::vector<int> counts(state.brokers.size());
  for (const Replicas& replicas : assignment) {
    for (size_t i = 0; i < std::min(depth, replicas.size()); ++i) ++counts.at(replicas[i] - 1);
  }
  return std::ranges::max(counts) - std::ranges::min(counts);
}

TEST(NewPartitions, SpreadOverBrokersWithinOnePlan) {
  for (const char* racks : {"abc", "aabbcc", "     ", "abcd"}) {
    const State state = cluster_in_racks(racks);
    for (const int partitions : {1, 2, 5, 12}) {
      for (const int factor : {1, 2, 3}) {
        SCOPED_TRACE(fmt::format("racks '{}', {} x {}", racks, partitions, factor));
        const Assignment all = created(state, 7, partitions, factor);
        ASSERT_EQ(all.size(), 7U * partitions);
        EXPECT_LE(unevenness(state, all, 1), 1);
        EXPECT_LE(unevenness(state, all, 3), 2);
      }
    }
  }
}

TEST(NewPartitions, UseAsManyRacksAsThereAre) {
  const State state = cluster_in_racks("aaaabc");
  for (const int factor : {2, 3, 4}) {
    for (const Replicas& replicas : created(state, 2, 9, factor)) {
      std::set<std::string> racks;
      for (const BrokerId id : replicas) racks.insert(state.brokers.at(id).rack);
      EXPECT_EQ(racks.size(), std::min<size_t>(factor, 3)) << to_string(replicas);
      EXPECT_EQ(std::set(replicas.begin(), replicas.end()).size(), replicas.size());
    }
  }
}

TEST(NewPartitions, PreferTheLeastLoadedBroker) {
  State state = cluster_in_racks();
  add_topic(state, "old", {{1}, {3}, {1}, {3}});
  EXPECT_EQ(created(state, 2, 1, 1), (Assignment{{2}, {2}}));
}

}  // namespace
}  // namespace topickeeper::testing

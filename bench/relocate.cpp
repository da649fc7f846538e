// Times the relocation of about 200,000 replicas on 100 brokers. Prints a line per scenario:
// its name, the median seconds and the replicas copied, with tabs between.

#include "planner/placement/relocate.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "base/lookup.h"

namespace topickeeper {
namespace {

constexpr int brokers = 100;
constexpr int topics = 2'778;
constexpr int partitions = 24;
constexpr int final_factor = 3;

struct Scenario {
  std::string_view name;
  int racks = 3;
  int occupied = brokers;  // the replicas start on brokers 0 to this, exclusive
  int first_factor = final_factor;
  bool rack_aware = true;
  std::set<BrokerId> drained{};
  bool rebalance = false;
};

std::vector<Assignment> scatter(const Scenario& scenario) {
  std::mt19937 random(1);
  std::vector<Assignment> assignments(topics, Assignment(partitions));
  for (Assignment& assignment : assignments) {
    for (Replicas& replicas : assignment) {
      while (count_of(replicas) < scenario.first_factor) {
        const auto id = static_cast<BrokerId>(random() % scenario.occupied);
        const auto clashes = [&](BrokerId other) {
          return scenario.rack_aware ? other % scenario.racks == id % scenario.racks : other == id;
        };
        if (std::ranges::none_of(replicas, clashes)) replicas.push_back(id);
      }
    }
  }
  return assignments;
}

int copies(const std::vector<Assignment>& before,
           const std::vector<PlacementResult<Assignment>>& after) {
  int count = 0;
  for (size_t topic = 0; topic < before.size(); ++topic) {
    const Assignment& target = after[topic].value();
    for (size_t partition = 0; partition < target.size(); ++partition) {
      for (const BrokerId id : target[partition]) {
        if (!contains(before[topic][partition], id)) ++count;
      }
    }
  }
  return count;
}

void measure(const Scenario& scenario, int rounds) {
  const std::vector<Assignment> before = scatter(scenario);
  RelocationRequest request{.drained = scenario.drained, .rebalance = scenario.rebalance};
  for (BrokerId id = 0; id < brokers; ++id) {
    request.live[id].rack = fmt::format("rack-{}", id % scenario.racks);
  }
  for (const Assignment& assignment : before) {
    request.topics.push_back({.current = &assignment, .replication_factor = final_factor});
  }
  std::vector<double> seconds;
  int copied = 0;
  for (int round = 0; round < rounds; ++round) {
    const auto started = std::chrono::steady_clock::now();
    const auto after = relocate(request).targets;
    const std::chrono::duration<double> took = std::chrono::steady_clock::now() - started;
    seconds.push_back(took.count());
    copied = copies(before, after);
  }
  std::ranges::sort(seconds);
  fmt::print("{}\t{:.3f}\t{}\n", scenario.name, seconds[seconds.size() / 2], copied);
}

}  // namespace
}  // namespace topickeeper

// The one argument is the number of rounds.
int main(int argc, char** argv) try {
  const std::vector<topickeeper::Scenario> scenarios = {
      {.name = "add 10 brokers", .occupied = 90, .rebalance = true},
      {.name = "drain 5 brokers", .drained = {0, 1, 2, 3, 4}},
      {.name = "raise replication 1 to 3", .first_factor = 1},
      {.name = "spread from 6 brokers", .occupied = 6, .rebalance = true},
      {.name = "repair racks", .racks = 4, .occupied = 70, .rack_aware = false, .rebalance = true},
  };
  const int rounds = argc > 1 ? std::max(1, std::atoi(argv[1])) : 1;
  for (const auto& scenario : scenarios) topickeeper::measure(scenario, rounds);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

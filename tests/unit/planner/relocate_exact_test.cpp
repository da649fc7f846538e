// Checks relocation against a search of every possible outcome, on small seeded clusters.

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <numeric>

#include <gtest/gtest.h>

#include "tests/unit/planner/relocate_scenario.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing::relocating {
namespace {

constexpr unsigned seeds = 400;

// One way to place a partition, or its leadership.
struct Choice {
  Replicas brokers;
  int cost = 0;
};

using Score = std::pair<int, int>;  // the sum of the squared loads, then the cost

// Every broker's load in one number, eight bits each.
using Loads = uint64_t;

Loads loads_of(const Replicas& brokers) {
  Loads loads = 0;
  for (const BrokerId id : brokers) loads += Loads{1} << (8 * (id - 1));
  return loads;
}

// The best score that taking one choice from each list can reach.
Score best_score(const std::vector<std::vector<Choice>>& lists) {
  std::map<Loads, int> cheapest{{0, 0}};
  for (const std::vector<Choice>& choices : lists) {
    std::map<Loads, int> next;
    for (const Choice& choice : choices) {
      const Loads added = loads_of(choice.brokers);
      for (const auto& [loads, cost] : cheapest) {
        int& least = next.try_emplace(loads + added, cost + choice.cost).first->second;
        least = std::min(least, cost + choice.cost);
      }
    }
    cheapest = std::move(next);
  }
  Score best{std::numeric_limits<int>::max(), 0};
  for (const auto& [loads, cost] : cheapest) {
    int squares = 0;
    for (Loads rest = loads; rest > 0; rest >>= 8) {
      const int load = static_cast<int>(rest & 255);
      squares += load * load;
    }
    best = std::min(best, {squares, cost});
  }
  return best;
}

int added_replicas(const Replicas& before, const Replicas& after) {
  int count = 0;
  for (const BrokerId id : after) count += contains(before, id) ? 0 : 1;
  return count;
}

int pairs_in_one_rack(const Scenario& scenario, const Replicas& replicas) {
  int pairs = 0;
  for (const BrokerId a : replicas) {
    for (const BrokerId b : replicas) {
      if (a < b && scenario.rack(a) == scenario.rack(b) && std::isalpha(scenario.rack(a))) ++pairs;
    }
  }
  return pairs;
}

// The replica sets that meet the hard constraints and are best on everything that outranks balance.
std::vector<Choice> valid_sets(const Scenario& scenario, const ScenarioTopic& topic,
                               const Replicas& now) {
  const int size = topic.factor.value_or(count_of(now));
  const auto may_hold = [&](BrokerId id) {
    return !scenario.drained.contains(id) &&
           (topic.allowed.empty() || contains(topic.allowed, id)) &&
           (scenario.is_live(id) || contains(now, id));
  };
  const bool shrinks = std::count_if(now.begin(), now.end(), may_hold) > size;
  std::map<std::array<int, 4>, std::vector<Choice>> by_rank;
  for (unsigned members = 1; members < 1U << scenario.racks.size(); ++members) {
    if (std::popcount(members) != size) continue;
    Replicas set;
    int down = 0;
    for (BrokerId id = 1; id <= count_of(scenario.racks); ++id) {
      if ((members >> (id - 1) & 1) == 0) continue;
      set.push_back(id);
      down += scenario.is_live(id) ? 0 : 1;
    }
    if (!std::all_of(set.begin(), set.end(), may_hold)) continue;
    const int copies = added_replicas(now, set);
    const bool drops_leader = !scenario.rebalance && !contains(set, now.front());
    by_rank[{scenario.rebalance ? 0 : copies, shrinks ? down : -down,
             pairs_in_one_rack(scenario, set), drops_leader}]
        .push_back({set, copies});
  }
  return by_rank.empty() ? std::vector<Choice>{} : by_rank.begin()->second;
}

enum class Mode { forced_changes, rebalance };

Scenario random_scenario(unsigned seed, Mode mode) {
  SeededRandom rng(seed);
  Scenario scenario{.rebalance = mode == Mode::rebalance};
  const int brokers = rng.between(3, 6);
  for (int i = 0; i < brokers; ++i)
    scenario.racks += rng.pick<char>({'a', 'a', 'b', 'b', 'c', '-'});
  if (rng.one_in(4)) scenario.racks[rng.between(0, brokers - 1)] = '!';
  if (rng.one_in(2)) scenario.drained.insert(rng.between(1, brokers));

  Replicas old_brokers(rng.between(3, brokers));
  std::iota(old_brokers.begin(), old_brokers.end(), 1);
  scenario.topics.resize(rng.between(1, 3));
  for (ScenarioTopic& topic : scenario.topics) {
    const int factor = rng.between(1, 3);
    topic.current.resize(rng.between(1, 4));
    for (Replicas& replicas : topic.current) {
      replicas = rng.shuffled(old_brokers);
      replicas.resize(factor);
    }
    topic.pinned = rng.one_in(6);
    if (rng.one_in(3)) topic.factor = rng.between(1, 4);
    if (rng.one_in(3)) topic.bytes = rng.shuffled<int64_t>({1, 20, 300, 4000});
    if (!rng.one_in(4)) continue;
    for (BrokerId id = 1; id <= brokers; ++id) {
      if (scenario.is_live(id) && !rng.one_in(4)) topic.allowed.push_back(id);
    }
  }
  return scenario;
}

void expect_best_placement(const Scenario& scenario) {
  const auto results = scenario.relocated();
  std::vector<std::vector<Choice>> possible;
  std::vector<std::vector<Choice>> chosen;
  for (size_t t = 0; t < results.size(); ++t) {
    const ScenarioTopic& topic = scenario.topics[t];
    std::vector<std::vector<Choice>> valid;
    for (const Replicas& now : topic.current) valid.push_back(valid_sets(scenario, topic, now));
    const bool stuck = std::ranges::any_of(valid, std::ranges::empty);
    ASSERT_EQ(results[t].has_value(), topic.pinned || !stuck);
    const Assignment& after = results[t] && !results[t]->empty() ? *results[t] : topic.current;
    for (size_t p = 0; p < after.size(); ++p) {
      if (topic.pinned || stuck) valid[p] = {{topic.current[p]}};
      const auto is_result = [&](const Choice& choice) {
        return loads_of(choice.brokers) == loads_of(after[p]);
      };
      ASSERT_TRUE(std::any_of(valid[p].begin(), valid[p].end(), is_result))
          << to_string(topic.current[p]) << " became " << to_string(after[p]);
      possible.push_back(valid[p]);
      chosen.push_back({{after[p], added_replicas(topic.current[p], after[p])}});
    }
  }
  EXPECT_EQ(best_score(chosen), best_score(possible));
}

TEST(RelocateExactly, ForcedChangesCopyTheLeastAndThenBalanceBest) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    expect_best_placement(random_scenario(seed, Mode::forced_changes));
  }
}

TEST(RelocateExactly, ARebalanceBalancesBestAndThenCopiesTheLeast) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    expect_best_placement(random_scenario(seed, Mode::rebalance));
  }
}

TEST(RelocateExactly, ASecondRunMovesNothing) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Scenario settled =
        random_scenario(seed, seed % 4 != 0 ? Mode::rebalance : Mode::forced_changes).afterwards();
    for (const PlacementResult<Assignment>& result : settled.relocated()) {
      EXPECT_EQ(result.value_or(Assignment{}), Assignment{}) << "seed " << seed;
    }
  }
}

TEST(RelocateExactly, LeadersAreEvenedByTheFewestReorderings) {
  for (unsigned seed = 0; seed < seeds / 2; ++seed) {
    Scenario scenario = random_scenario(seed, Mode::rebalance);
    scenario.drained.clear();
    std::ranges::replace(scenario.racks, '!', '-');
    for (ScenarioTopic& topic : scenario.topics) topic = {topic.current};
    // With the replicas in balance, only the order is left to change.
    scenario = scenario.afterwards();
    for (ScenarioTopic& topic : scenario.topics) {
      for (Replicas& replicas : topic.current) std::sort(replicas.begin(), replicas.end());
    }

    const Scenario after = scenario.afterwards();
    std::vector<std::vector<Choice>> possible;
    std::vector<std::vector<Choice>> chosen;
    for (size_t t = 0; t < scenario.topics.size(); ++t) {
      for (size_t p = 0; p < scenario.topics[t].current.size(); ++p) {
        const Replicas& was = scenario.topics[t].current[p];
        const Replicas& is = after.topics[t].current[p];
        possible.emplace_back();
        for (const BrokerId id : was) possible.back().push_back({{id}, id != was.front()});
        chosen.push_back({{{is.front()}, is != was}});
      }
    }
    EXPECT_EQ(best_score(chosen), best_score(possible)) << "seed " << seed;
  }
}

// This does not hold with pinned topics, broker lists or brokers that are down. Nor does it hold
// with mixed replication factors, because a single replica has to be the leader.
TEST(RelocateExactly, ARebalanceEndsWithinOne) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Scenario scenario = random_scenario(seed, Mode::rebalance);
    scenario.drained.clear();
    std::ranges::replace(scenario.racks, '!', '-');
    for (ScenarioTopic& topic : scenario.topics) topic = {topic.current, 1 + seed % 3};

    std::vector<int> leaders(scenario.racks.size());
    std::vector<int> loads(scenario.racks.size());
    const Scenario after = scenario.afterwards();
    for (const ScenarioTopic& topic : after.topics) {
      for (const Replicas& replicas : topic.current) {
        ++leaders[replicas.front() - 1];
        for (const BrokerId id : replicas) ++loads[id - 1];
      }
    }
    EXPECT_LE(std::ranges::max(leaders) - std::ranges::min(leaders), 1) << "seed " << seed;
    for (size_t a = 0; a < loads.size(); ++a) {
      for (size_t b = 0; b < loads.size(); ++b) {
        if (scenario.racks[a] != scenario.racks[b]) continue;
        EXPECT_LE(loads[a] - loads[b], 1) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace topickeeper::testing::relocating

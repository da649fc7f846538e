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

// The best that one choice from each list can do.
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

int newcomers(const Replicas& before, const Replicas& after) {
  int count = 0;
  for (const BrokerId id : after) count += contains(before, id) ? 0 : 1;
  return count;
}

int pairs_in_one_rack(const Scene& scene, const Replicas& replicas) {
  int pairs = 0;
  for (const BrokerId a : replicas) {
    for (const BrokerId b : replicas) {
      if (a < b && scene.rack(a) == scene.rack(b) && std::isalpha(scene.rack(a))) ++pairs;
    }
  }
  return pairs;
}

// The sets that meet the hard constraints and do best on all that ranks above balance.
std::vector<Choice> lawful_sets(const Scene& scene, const SceneTopic& topic, const Replicas& now) {
  const int size = topic.factor.value_or(count_of(now));
  const auto may_hold = [&](BrokerId id) {
    return !scene.drained.contains(id) && (topic.allowed.empty() || contains(topic.allowed, id)) &&
           (scene.is_live(id) || contains(now, id));
  };
  const bool shrinks = std::count_if(now.begin(), now.end(), may_hold) > size;
  std::map<std::array<int, 4>, std::vector<Choice>> by_rank;
  for (unsigned members = 1; members < 1U << scene.racks.size(); ++members) {
    if (std::popcount(members) != size) continue;
    Replicas set;
    int down = 0;
    for (BrokerId id = 1; id <= count_of(scene.racks); ++id) {
      if ((members >> (id - 1) & 1) == 0) continue;
      set.push_back(id);
      down += scene.is_live(id) ? 0 : 1;
    }
    if (!std::all_of(set.begin(), set.end(), may_hold)) continue;
    const int copies = newcomers(now, set);
    const bool drops_leader = !scene.rebalance && !contains(set, now.front());
    by_rank[{scene.rebalance ? 0 : copies, shrinks ? down : -down, pairs_in_one_rack(scene, set),
             drops_leader}]
        .push_back({set, copies});
  }
  return by_rank.empty() ? std::vector<Choice>{} : by_rank.begin()->second;
}

Scene random_scene(unsigned seed, bool rebalance) {
  SeededRandom rng(seed);
  Scene scene{.rebalance = rebalance};
  const int brokers = rng.between(3, 6);
  for (int i = 0; i < brokers; ++i) scene.racks += rng.pick<char>({'a', 'a', 'b', 'b', 'c', '-'});
  if (rng.one_in(4)) scene.racks[rng.between(0, brokers - 1)] = '!';
  if (rng.one_in(2)) scene.drained.insert(rng.between(1, brokers));

  Replicas old_brokers(rng.between(3, brokers));
  std::iota(old_brokers.begin(), old_brokers.end(), 1);
  scene.topics.resize(rng.between(1, 3));
  for (SceneTopic& topic : scene.topics) {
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
      if (scene.is_live(id) && !rng.one_in(4)) topic.allowed.push_back(id);
    }
  }
  return scene;
}

void expect_best_placement(const Scene& scene) {
  const auto results = scene.relocated();
  std::vector<std::vector<Choice>> possible;
  std::vector<std::vector<Choice>> chosen;
  for (size_t t = 0; t < results.size(); ++t) {
    const SceneTopic& topic = scene.topics[t];
    std::vector<std::vector<Choice>> lawful;
    for (const Replicas& now : topic.current) lawful.push_back(lawful_sets(scene, topic, now));
    const bool stuck = std::ranges::any_of(lawful, std::ranges::empty);
    ASSERT_EQ(results[t].has_value(), topic.pinned || !stuck);
    const Assignment& after = results[t] && !results[t]->empty() ? *results[t] : topic.current;
    for (size_t p = 0; p < after.size(); ++p) {
      if (topic.pinned || stuck) lawful[p] = {{topic.current[p]}};
      const auto is_result = [&](const Choice& choice) {
        return loads_of(choice.brokers) == loads_of(after[p]);
      };
      ASSERT_TRUE(std::any_of(lawful[p].begin(), lawful[p].end(), is_result))
          << to_string(topic.current[p]) << " became " << to_string(after[p]);
      possible.push_back(lawful[p]);
      chosen.push_back({{after[p], newcomers(topic.current[p], after[p])}});
    }
  }
  EXPECT_EQ(best_score(chosen), best_score(possible));
}

TEST(RelocateExactly, ForcedChangesCopyTheLeastAndThenBalanceBest) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    expect_best_placement(random_scene(seed, false));
  }
}

TEST(RelocateExactly, ARebalanceBalancesBestAndThenCopiesTheLeast) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    expect_best_placement(random_scene(seed, true));
  }
}

TEST(RelocateExactly, ASecondRunMovesNothing) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    const Scene settled = random_scene(seed, seed % 4 != 0).afterwards();
    for (const PlacementResult<Assignment>& result : settled.relocated()) {
      EXPECT_EQ(result.value_or(Assignment{}), Assignment{}) << "seed " << seed;
    }
  }
}

TEST(RelocateExactly, LeadersAreEvenedByTheFewestReorderings) {
  for (unsigned seed = 0; seed < seeds / 2; ++seed) {
    Scene scene = random_scene(seed, true);
    scene.drained.clear();
    std::ranges::replace(scene.racks, '!', '-');
    for (SceneTopic& topic : scene.topics) topic = {topic.current};
    // With the replicas in balance, only the order is left to change.
    scene = scene.afterwards();
    for (SceneTopic& topic : scene.topics) {
      for (Replicas& replicas : topic.current) std::sort(replicas.begin(), replicas.end());
    }

    const Scene after = scene.afterwards();
    std::vector<std::vector<Choice>> possible;
    std::vector<std::vector<Choice>> chosen;
    for (size_t t = 0; t < scene.topics.size(); ++t) {
      for (size_t p = 0; p < scene.topics[t].current.size(); ++p) {
        const Replicas& was = scene.topics[t].current[p];
        const Replicas& is = after.topics[t].current[p];
        possible.emplace_back();
        for (const BrokerId id : was) possible.back().push_back({{id}, id != was.front()});
        chosen.push_back({{{is.front()}, is != was}});
      }
    }
    EXPECT_EQ(best_score(chosen), best_score(possible)) << "seed " << seed;
  }
}

// Pins, lists and brokers that are down can stand in the way of this. So can mixed replication
// factors, since a sole replica has to lead.
TEST(RelocateExactly, ARebalanceEndsWithinOne) {
  for (unsigned seed = 0; seed < seeds; ++seed) {
    Scene scene = random_scene(seed, true);
    scene.drained.clear();
    std::ranges::replace(scene.racks, '!', '-');
    for (SceneTopic& topic : scene.topics) topic = {topic.current, 1 + seed % 3};

    std::vector<int> leaders(scene.racks.size());
    std::vector<int> loads(scene.racks.size());
    const Scene after = scene.afterwards();
    for (const SceneTopic& topic : after.topics) {
      for (const Replicas& replicas : topic.current) {
        ++leaders[replicas.front() - 1];
        for (const BrokerId id : replicas) ++loads[id - 1];
      }
    }
    EXPECT_LE(std::ranges::max(leaders) - std::ranges::min(leaders), 1) << "seed " << seed;
    for (size_t a = 0; a < loads.size(); ++a) {
      for (size_t b = 0; b < loads.size(); ++b) {
        if (scene.racks[a] != scene.racks[b]) continue;
        EXPECT_LE(loads[a] - loads[b], 1) << "seed " << seed;
      }
    }
  }
}

}  // namespace
}  // namespace topickeeper::testing::relocating

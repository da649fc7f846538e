#include "planner/placement/balance.h"

#include <algorithm>
#include <numeric>

#include "base/lookup.h"

namespace topickeeper::placement {
namespace {

// Nodes that each pass a seat to the next, and the last to the first.
using Cycle = std::vector<int>;

// The brokers and one more node, the hub. A cycle through the hub is a chain of moves that takes
// a seat off its first broker and leaves one on its last. Any other cycle changes only the cost.
// The layout is the best there is exactly when no cycle has a negative weight.
class MoveGraph {
 public:
  explicit MoveGraph(const Layout& layout) : layout_(layout), hub_(layout.brokers()) {}

  int hub() const { return hub_; }

  int64_t weight(const Cycle& cycle) const {
    int64_t sum = weight(cycle.back(), cycle.front());
    for (size_t i = 1; i < cycle.size(); ++i) sum += weight(cycle[i - 1], cycle[i]);
    return sum;
  }

  // Bellman-Ford, stopped as soon as the links to predecessors close a loop. Empty if none does.
  Cycle negative_cycle() const {
    std::vector<int64_t> distance(hub_ + 1);
    std::vector<int> previous(hub_ + 1, -1);
    while (relax(distance, previous)) {
      if (Cycle cycle = loop_in(previous); !cycle.empty()) return cycle;
    }
    return {};
  }

  // A negative cycle within `cycle` that no short cut leaves negative. Only on such a cycle are
  // two moves of the same partition sure to be allowed together.
  Cycle tightened(const Cycle& cycle) const {
    const int size = count_of(cycle);
    for (int start = 0; start < size; ++start) {
      Cycle part{cycle[start]};
      for (int length = 2; length < size; ++length) {
        part.push_back(cycle[(start + length - 1) % size]);
        if (weight(part) < 0) return tightened(part);
      }
    }
    return cycle;
  }

 private:
  static constexpr int64_t closed = int64_t{1} << 48;

  int64_t weight(int from, int to) const {
    // The least gain in balance outweighs the cost of the longest chain.
    const int64_t scale = hub_ + 1;
    if (from == to) return closed;
    if (from == hub_) return -scale * (layout_.load(to) - 1);
    if (to == hub_) return scale * layout_.load(from);
    const int cost = layout_.cost(from, to);
    return cost == Layout::no_way ? closed : cost;
  }

  bool relax(std::vector<int64_t>& distance, std::vector<int>& previous) const {
    bool shortened = false;
    for (int from = 0; from <= hub_; ++from) {
      for (int to = 0; to <= hub_; ++to) {
        const int64_t through = distance[from] + weight(from, to);
        if (through >= distance[to]) continue;
        distance[to] = through;
        previous[to] = from;
        shortened = true;
      }
    }
    return shortened;
  }

  static Cycle loop_in(const std::vector<int>& previous) {
    std::vector<int> reached_from(previous.size(), -1);
    for (int start = 0; start < count_of(previous); ++start) {
      int node = start;
      for (; node >= 0 && reached_from[node] < 0; node = previous[node]) reached_from[node] = start;
      if (node < 0 || reached_from[node] != start) continue;
      Cycle cycle{node};
      while (previous[cycle.back()] != node) cycle.push_back(previous[cycle.back()]);
      std::reverse(cycle.begin(), cycle.end());
      return cycle;
    }
    return {};
  }

  const Layout& layout_;
  int hub_;
};

// How many seats to compare for each move: the more moves there are to make, the fewer.
int affordable_sample(const Layout& layout) {
  int total = 0;
  for (int broker = 0; broker < layout.brokers(); ++broker) total += layout.load(broker);
  int surplus = 1;
  for (int broker = 0; broker < layout.brokers(); ++broker) {
    surplus += std::max(0, layout.load(broker) - total / layout.brokers());
  }
  return std::clamp(250'000 / surplus, 4, 256);
}

int lightest_in_reach(const Layout& layout, int from, int highest_cost) {
  int lightest = from;
  for (int to = 0; to < layout.brokers(); ++to) {
    if (layout.load(to) >= layout.load(lightest)) continue;
    if (layout.cost(from, to) <= highest_cost) lightest = to;
  }
  return lightest;
}

// Moves seats straight from the heaviest brokers to the lightest. That does nearly all the work,
// far faster than a search for cycles would. False if nothing moved.
bool pour(Layout& layout, int highest_cost, int sample) {
  std::vector<int> givers(layout.brokers());
  std::iota(givers.begin(), givers.end(), 0);
  const auto lighter = [&](int a, int b) { return layout.load(a) < layout.load(b); };
  bool moved = false;
  while (!givers.empty()) {
    const int from = *std::max_element(givers.begin(), givers.end(), lighter);
    const int to = lightest_in_reach(layout, from, highest_cost);
    if (layout.load(from) - layout.load(to) < 2) {
      std::erase(givers, from);
      continue;
    }
    layout.apply(layout.choose(from, to, layout.cost(from, to), sample));
    moved = true;
  }
  return moved;
}

void pass_seats_round(Layout& layout, const Cycle& cycle, int hub, int sample) {
  std::vector<Move> moves;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const int from = cycle[i];
    const int to = cycle[(i + 1) % cycle.size()];
    if (from == hub || to == hub) continue;
    moves.push_back(layout.choose(from, to, layout.cost(from, to), sample));
  }
  for (const Move& move : moves) layout.apply(move);
}

}  // namespace

void balance(Layout& layout) {
  const int sample = affordable_sample(layout);
  for (const int highest_cost : {0, 1}) {
    while (pour(layout, highest_cost, sample)) {
    }
  }
  const MoveGraph graph(layout);
  for (Cycle cycle = graph.negative_cycle(); !cycle.empty(); cycle = graph.negative_cycle()) {
    while (graph.weight(cycle) < 0) {
      cycle = graph.tightened(cycle);
      pass_seats_round(layout, cycle, graph.hub(), sample);
    }
  }
}

}  // namespace topickeeper::placement

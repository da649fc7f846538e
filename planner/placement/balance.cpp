#include "planner/placement/balance.h"

#include <numeric>

namespace topickeeper::placement {
namespace {

// Each node passes a replica to the next, and the last passes one to the first.
using Cycle = std::vector<int>;

// The nodes are the brokers and one extra node, the hub. A cycle through the hub is a chain of
// transfers that takes a replica off its first broker and adds one to its last. Any other cycle
// changes only the cost. The layout is optimal exactly when no cycle has a negative weight.
class TransferGraph {
 public:
  explicit TransferGraph(const Layout& layout) : layout_(layout), hub_(layout.brokers()) {}

  int hub() const { return hub_; }

  int64_t weight(const Cycle& cycle) const {
    int64_t sum = weight(cycle.back(), cycle.front());
    for (size_t i = 1; i < cycle.size(); ++i) sum += weight(cycle[i - 1], cycle[i]);
    return sum;
  }

  // Runs Bellman-Ford until the predecessor links form a loop. Empty if there is no negative cycle.
  Cycle negative_cycle() const {
    std::vector<int64_t> distance(hub_ + 1);
    std::vector<int> previous(hub_ + 1, -1);
    while (relax(distance, previous)) {
      if (Cycle cycle = loop_in(previous); !cycle.empty()) return cycle;
    }
    return {};
  }

  // Shortens a negative cycle until no shortcut is negative. Only then are two transfers of the
  // same partition certain to be allowed together.
  Cycle shortened(const Cycle& cycle) const {
    const int size = count_of(cycle);
    for (int start = 0; start < size; ++start) {
      Cycle part{cycle[start]};
      for (int length = 2; length < size; ++length) {
        part.push_back(cycle[(start + length - 1) % size]);
        if (weight(part) < 0) return shortened(part);
      }
    }
    return cycle;
  }

 private:
  static constexpr int64_t no_edge = int64_t{1} << 48;

  int64_t weight(int from, int to) const {
    // The scale makes the smallest gain in balance outweigh the cost of the longest chain.
    const int64_t scale = hub_ + 1;
    if (from == to) return no_edge;
    if (from == hub_) return -scale * (layout_.load(to) - 1);
    if (to == hub_) return scale * layout_.load(from);
    const int cost = layout_.cost(from, to);
    return cost == Layout::no_transfer ? no_edge : cost;
  }

  bool relax(std::vector<int64_t>& distance, std::vector<int>& previous) const {
    bool improved = false;
    for (int from = 0; from <= hub_; ++from) {
      for (int to = 0; to <= hub_; ++to) {
        const int64_t through = distance[from] + weight(from, to);
        if (through >= distance[to]) continue;
        distance[to] = through;
        previous[to] = from;
        improved = true;
      }
    }
    return improved;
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

// How many replicas to compare for each transfer. The more transfers there are, the fewer.
int sample_size(const Layout& layout) {
  int total = 0;
  for (int broker = 0; broker < layout.brokers(); ++broker) total += layout.load(broker);
  int surplus = 1;
  for (int broker = 0; broker < layout.brokers(); ++broker)
    surplus += std::max(0, layout.load(broker) - total / layout.brokers());
  return std::clamp(250'000 / surplus, 4, 256);
}

int least_loaded_destination(const Layout& layout, int from, int highest_cost) {
  int least_loaded = from;
  for (int to = 0; to < layout.brokers(); ++to) {
    if (layout.load(to) >= layout.load(least_loaded)) continue;
    if (layout.cost(from, to) <= highest_cost) least_loaded = to;
  }
  return least_loaded;
}

// Transfers replicas directly from the most loaded brokers to the least loaded. This does nearly
// all the work, much faster than a search for cycles. Returns whether anything moved.
bool greedy_balance(Layout& layout, int highest_cost, int sample) {
  std::vector<int> sources(layout.brokers());
  std::iota(sources.begin(), sources.end(), 0);
  const auto less_loaded = [&](int a, int b) { return layout.load(a) < layout.load(b); };
  bool moved = false;
  while (!sources.empty()) {
    const int from = *std::max_element(sources.begin(), sources.end(), less_loaded);
    const int to = least_loaded_destination(layout, from, highest_cost);
    if (layout.load(from) - layout.load(to) < 2) {
      std::erase(sources, from);
      continue;
    }
    layout.apply(layout.best_transfer(from, to, layout.cost(from, to), sample));
    moved = true;
  }
  return moved;
}

void apply_cycle(Layout& layout, const Cycle& cycle, int hub, int sample) {
  std::vector<Transfer> transfers;
  for (size_t i = 0; i < cycle.size(); ++i) {
    const int from = cycle[i];
    const int to = cycle[(i + 1) % cycle.size()];
    if (from == hub || to == hub) continue;
    transfers.push_back(layout.best_transfer(from, to, layout.cost(from, to), sample));
  }
  for (const Transfer& transfer : transfers) layout.apply(transfer);
}

// Swaps replicas between pairs of brokers where that improves the TieBreak and changes neither the
// balance nor the cost. This is a local search, and it stops after a fixed amount of work.
class SwapSearch {
 public:
  explicit SwapSearch(Layout& layout) : layout_(layout) {}

  // Tries every pair of brokers. Returns whether anything improved.
  bool run_pass() {
    bool improved = false;
    for (int from = 0; from < layout_.brokers(); ++from) {
      for (int to = 0; to < layout_.brokers(); ++to) {
        while (try_transfer(from, to) || try_swap(from, to, -1) || try_swap(from, to, 0) ||
               try_swap(from, to, 1)) {
          improved = true;
        }
      }
    }
    return improved;
  }

 private:
  bool can_try(int from, int to, int cost) const {
    return replicas_to_examine_ > 0 && layout_.has_transfer(from, to, cost);
  }

  Transfer best_transfer(int from, int to, int cost) {
    replicas_to_examine_ -= layout_.movable_on(from);
    return layout_.best_transfer(from, to, cost, layout_.movable_on(from));
  }

  // If two loads differ by one, the balance is the same whichever broker has the extra replica.
  bool try_transfer(int from, int to) {
    if (layout_.load(from) != layout_.load(to) + 1 || !can_try(from, to, 0)) return false;
    const Transfer transfer = best_transfer(from, to, 0);
    if (!transfer.tie_break.is_improvement()) return false;
    layout_.apply(transfer);
    return true;
  }

  bool try_swap(int from, int to, int cost) {
    if (!can_try(from, to, cost) || !can_try(to, from, -cost)) return false;
    const Transfer there = best_transfer(from, to, cost);
    layout_.apply(there);
    const Transfer back = best_transfer(to, from, -cost);
    if ((there.tie_break + back.tie_break).is_improvement()) {
      layout_.apply(back);
      return true;
    }
    layout_.undo(there);
    return false;
  }

  Layout& layout_;
  int replicas_to_examine_ = 500'000;
};

}  // namespace

void balance(Layout& layout) {
  const int sample = sample_size(layout);
  for (const int highest_cost : {0, 1}) {
    while (greedy_balance(layout, highest_cost, sample)) {
    }
  }
  const TransferGraph graph(layout);
  for (Cycle cycle = graph.negative_cycle(); !cycle.empty(); cycle = graph.negative_cycle()) {
    while (graph.weight(cycle) < 0) {
      cycle = graph.shortened(cycle);
      apply_cycle(layout, cycle, graph.hub(), sample);
    }
  }
  SwapSearch swaps(layout);
  while (swaps.run_pass()) {
  }
}

}  // namespace topickeeper::placement

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "planner/placement/replica_counts.h"

namespace topickeeper::placement {

// One partition's seats. Its racks are as spread as `fixed` and `pool` allow, and moves keep that.
struct Seating {
  int topic = 0;
  int partition = 0;
  bool sole = false;
  int64_t bytes = 0;
  std::vector<int> fixed{};
  std::vector<int> movable{};
  std::vector<int> home{};      // where a seat costs nothing; anywhere else it costs one
  std::span<const int> pool{};  // where a movable seat may be, sorted

  bool is_on(int broker) const;
};

// What a move adds to the unevenness of sole replicas, to that of its topic, and to the bytes
// copied. It settles choices that are equal in balance and cost; the least is best.
using Harm = std::array<int64_t, 3>;

// Valid until a seat leaves `from`.
struct Move {
  int from = 0;
  int to = 0;
  int place = 0;  // among the movable seats of `from`
  Harm harm{};
};

// Seats on brokers, and the moves between brokers that are open to them. A move costs 1 if it
// leaves home, -1 if it returns there, and otherwise 0.
class Layout {
 public:
  static constexpr int no_way = 2;

  // `census` already counts `seatings`, which are changed in place.
  Layout(std::vector<int> racks, Census census, std::span<Seating> seatings);

  int brokers() const { return static_cast<int>(racks_.size()); }
  int load(int broker) const { return census_.load(broker); }
  int movable_on(int broker) const { return static_cast<int>(held_[broker].size()); }

  bool has_way(int from, int to, int cost) const { return ways_[way(from, to, cost)] > 0; }

  // The cost of the cheapest move, or `no_way`.
  int cost(int from, int to) const {
    int least = -1;
    while (least < no_way && !has_way(from, to, least)) ++least;
    return least;
  }

  // The least harmful move among `sample` seats of `from`, or the first one found after those.
  // Precondition: has_way(from, to, cost).
  Move choose(int from, int to, int cost, int sample);

  void apply(const Move& move);
  void undo(const Move& last);

 private:
  size_t way(int from, int to, int cost) const {
    return (from * racks_.size() + to) * 3 + cost + 1;
  }

  bool allows(const Seating& seating, int from, int to) const;
  Harm harm_of(const Seating& seating, int from, int to, int cost) const;
  void count_ways(const Seating& seating, int sign);

  std::vector<int> racks_;
  Census census_;
  std::span<Seating> seatings_;
  std::vector<std::vector<int>> held_;  // by broker: the seatings with a movable seat there
  std::vector<int> cursors_;            // by broker: where the last sample of held_ ended
  std::vector<int> ways_;               // how many seatings allow each move at each cost

  // Scratch for count_ways, all zero between calls.
  std::vector<int> in_rack_;
  std::vector<int> taken_;
  std::vector<int> at_home_;
};

}  // namespace topickeeper::placement

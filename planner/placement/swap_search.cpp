#include "planner/placement/swap_search.h"

namespace topickeeper::placement {
namespace {

class Market {
 public:
  explicit Market(Layout& layout) : layout_(layout) {}

  // False once nothing improves.
  bool round() {
    bool improved = false;
    for (int from = 0; from < layout_.brokers(); ++from) {
      for (int to = 0; to < layout_.brokers(); ++to) {
        while (give(from, to) || exchange(from, to, -1) || exchange(from, to, 0) ||
               exchange(from, to, 1)) {
          improved = true;
        }
      }
    }
    return improved;
  }

 private:
  bool is_open(int from, int to, int cost) const {
    return seats_to_examine_ > 0 && layout_.has_way(from, to, cost);
  }

  Move best_move(int from, int to, int cost) {
    seats_to_examine_ -= layout_.movable_on(from);
    return layout_.choose(from, to, cost, layout_.movable_on(from));
  }

  // Where loads differ by one, either broker may as well hold the extra seat.
  bool give(int from, int to) {
    if (layout_.load(from) != layout_.load(to) + 1 || !is_open(from, to, 0)) return false;
    const Move move = best_move(from, to, 0);
    if (move.harm >= Harm{}) return false;
    layout_.apply(move);
    return true;
  }

  bool exchange(int from, int to, int cost) {
    if (!is_open(from, to, cost) || !is_open(to, from, -cost)) return false;
    const Move there = best_move(from, to, cost);
    layout_.apply(there);
    const Move back = best_move(to, from, -cost);
    Harm both = there.harm;
    for (size_t i = 0; i < both.size(); ++i) both[i] += back.harm[i];
    if (both < Harm{}) {
      layout_.apply(back);
      return true;
    }
    layout_.undo(there);
    return false;
  }

  Layout& layout_;
  int seats_to_examine_ = 500'000;
};

}  // namespace

void trade(Layout& layout) {
  Market market(layout);
  while (market.round()) {
  }
}

}  // namespace topickeeper::placement

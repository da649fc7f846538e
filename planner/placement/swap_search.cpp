#include "planner/placement/swap_search.h"

namespace topickeeper::placement {
namespace {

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

void improve_by_swaps(Layout& layout) {
  SwapSearch search(layout);
  while (search.run_pass()) {
  }
}

}  // namespace topickeeper::placement

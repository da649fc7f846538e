#include "reconciler/reassignment/wave.h"

#include <algorithm>

namespace topickeeper {

bool WaveBudget::admit(const Move& move, BrokerId leader) {
  // Reordering and dropping replicas copy nothing, so only the size of a request limits them.
  constexpr int max_moves = 1000;
  if (moves_ >= max_moves) return false;
  Replicas busy = move.added();
  if (!busy.empty()) {
    busy.push_back(leader);
    const auto full = [&](BrokerId id) { return copies_[id] >= limits_.per_broker; };
    if (copying_ >= limits_.partitions || std::ranges::any_of(busy, full)) return false;
    ++copying_;
    for (const BrokerId id : busy) ++copies_[id];
  }
  ++moves_;
  return true;
}

}  // namespace topickeeper

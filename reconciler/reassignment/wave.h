#pragma once

#include <map>

#include "cluster/writes.h"

namespace topickeeper {

struct WaveLimits {
  int partitions = 50;  // being copied at once
  int per_broker = 10;  // copies that one broker sends or receives at once
};

// Counts the moves of one wave against its limits. A wave is a set of moves that run together.
class WaveBudget {
 public:
  explicit WaveBudget(WaveLimits limits) : limits_(limits) {}

  // Adds the move to the wave if it fits. `leader` is the broker that copies will be made from.
  bool admit(const Move& move, BrokerId leader);

 private:
  WaveLimits limits_;
  int moves_ = 0;
  int copying_ = 0;
  std::map<BrokerId, int> copies_;
};

}  // namespace topickeeper

#pragma once

#include <map>

#include "cluster/writes.h"

namespace topickeeper {

struct WaveLimits {
  int partitions = 50;  // being copied at once
  int per_broker = 10;  // copies that one broker sends or receives at once
};

// Counts what one wave has taken on.
class WaveBudget {
 public:
  explicit WaveBudget(WaveLimits limits) : limits_(limits) {}

  // Takes the move on, if it fits. `leader` is the broker that copies will be made from.
  bool admit(const Move& move, BrokerId leader);

 private:
  WaveLimits limits_;
  int moves_ = 0;
  int copying_ = 0;
  std::map<BrokerId, int> copies_;
};

}  // namespace topickeeper

#pragma once

#include <algorithm>
#include <random>
#include <vector>

namespace topickeeper::testing {

// Random choices that are the same for the same seed.
class SeededRandom {
 public:
  explicit SeededRandom(unsigned seed) : engine_(seed) {}

  int between(int low, int high) { return low + static_cast<int>(engine_() % (high - low + 1)); }
  bool one_in(int odds) { return between(1, odds) == 1; }

  template <typename T>
  T pick(const std::vector<T>& choices) {
    return choices[between(0, static_cast<int>(choices.size()) - 1)];
  }

  template <typename T>
  std::vector<T> shuffled(std::vector<T> items) {
    std::shuffle(items.begin(), items.end(), engine_);
    return items;
  }

 private:
  std::mt19937 engine_;
};

}  // namespace topickeeper::testing

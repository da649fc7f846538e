#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace topickeeper {

void for_each_index_in_parallel(size_t count, size_t worth_a_thread,
                                const std::function<void(size_t)>& work) {
  constexpr size_t most_threads = 8;
  std::atomic<size_t> next = 0;
  const auto drain = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  // Asking for the cores costs system calls.
  static const size_t cores = std::thread::hardware_concurrency();
  const size_t threads = std::min({cores, most_threads, count / worth_a_thread});
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(drain));
  drain();
  for (auto& other : others) other.get();
}

}  // namespace topickeeper

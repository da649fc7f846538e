#include "base/parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>
#include <vector>

namespace topickeeper {

void for_each_index_in_parallel(size_t count, size_t min_calls_per_thread,
                                const std::function<void(size_t)>& work) {
  constexpr size_t max_threads = 8;
  std::atomic<size_t> next = 0;
  const auto work_until_done = [&] {
    for (size_t index = next++; index < count; index = next++) work(index);
  };
  const size_t cores = std::thread::hardware_concurrency();
  const size_t threads = std::min({cores, max_threads, count / min_calls_per_thread});
  std::vector<std::future<void>> others;
  for (size_t i = 1; i < threads; ++i) others.push_back(std::async(work_until_done));
  work_until_done();
  for (auto& other : others) other.get();
}

}  // namespace topickeeper

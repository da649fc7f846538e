#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <span>
#include <vector>

namespace topickeeper {

// Calls `work` once for each index, on several threads if there are cores for them and each would
// get `worth_a_thread` calls.
void for_each_index_in_parallel(size_t count, size_t worth_a_thread,
                                const std::function<void(size_t)>& work);

// Cuts `items` into slices of a fixed size, and gives what `work` makes of each, in order.
template <typename Item, typename Work>
auto map_slices_in_parallel(std::span<const Item> items, const Work& work) {
  constexpr size_t slice = 1000;
  std::vector<decltype(work(items))> results((items.size() + slice - 1) / slice);
  for_each_index_in_parallel(results.size(), 1, [&](size_t index) {
    const std::span<const Item> rest = items.subspan(index * slice);
    results[index] = work(rest.first(std::min(slice, rest.size())));
  });
  return results;
}

}  // namespace topickeeper

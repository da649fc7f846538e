#pragma once

#include <cstddef>
#include <functional>

namespace topickeeper {

// Calls `work` once for each index, in no fixed order. It uses several threads if there are cores
// for them and each would get at least `min_calls_per_thread` calls.
void for_each_index_in_parallel(size_t count, size_t min_calls_per_thread,
                                const std::function<void(size_t)>& work);

}  // namespace topickeeper

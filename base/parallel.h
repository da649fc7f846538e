#pragma once

#include <cstddef>
#include <functional>

namespace topickeeper {

// Calls `work` once for each index, on several threads if there are cores for them and each would
// get `worth_a_thread` calls.
void for_each_index_in_parallel(size_t count, size_t worth_a_thread,
                                const std::function<void(size_t)>& work);

}  // namespace topickeeper

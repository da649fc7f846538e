#pragma once

#include <atomic>
#include <cstddef>
#include <string_view>

#include "base/result.h"
#include "spec/limits.h"

namespace topickeeper::spec {

inline size_t count_as_values(std::string_view text) { return 1 + text.size() / bytes_per_value; }

// Each topic gets a copy of what it inherits, so a small file could otherwise fill the memory.
// Thread-safe.
class InheritanceBudget {
 public:
  // Call this before making the copies. Once it has failed, it always does.
  Result<void> spend(size_t values) {
    if (spent_.fetch_add(values) + values <= max_inherited_values) return {};
    return fail(
        {fmt::format("the topics inherit more than the limit of {} values", max_inherited_values),
         "shorten what they take from defaults, profiles and other documents"});
  }

 private:
  std::atomic<size_t> spent_ = 0;
};

}  // namespace topickeeper::spec

#pragma once

#include <atomic>
#include <cstddef>
#include <latch>
#include <memory>

#include <zookeeper/zookeeper.h>

// The ZooKeeper C client as it comes, for the baselines.
namespace bench {

inline auto connect(const char* address) {
  constexpr int session_timeout_ms = 30'000;
  zoo_set_debug_level(ZOO_LOG_LEVEL_ERROR);
  return std::unique_ptr<zhandle_t, decltype(&zookeeper_close)>(
      zookeeper_init(address, nullptr, session_timeout_ms, nullptr, nullptr, 0), zookeeper_close);
}

class Replies {
 public:
  explicit Replies(std::ptrdiff_t expected) : unanswered_(expected) {}

  // A completion for the C client, which hands back its context as a pointer to const.
  static void count(int status, const void* replies) {
    const auto& self = *static_cast<const Replies*>(replies);
    if (status != ZOK) self.failed_ = true;
    self.unanswered_.count_down();
  }

  // Waits for them.
  bool all_succeed() const {
    unanswered_.wait();
    return !failed_;
  }

 private:
  mutable std::latch unanswered_;
  mutable std::atomic<bool> failed_ = false;
};

}  // namespace bench

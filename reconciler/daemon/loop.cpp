#include "reconciler/daemon/loop.h"

#include <cstdlib>
#include <future>

namespace topickeeper {

void DaemonLoop::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

void DaemonLoop::sleep_until(Instant time) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, time, [&] { return woken_; });
  woken_ = false;
}

void DaemonLoop::run(Daemon& daemon, const std::function<bool()>& interrupted) {
  using namespace std::chrono_literals;
  auto steps = std::async(std::launch::async, [&] {
    while (!interrupted()) sleep_until(daemon.step(Clock::now(), std::chrono::system_clock::now()));
    daemon.shut_down();
  });
  while (!interrupted() && steps.wait_for(100ms) != std::future_status::ready) {
  }
  wake();
  // A request cannot be cancelled. Stopping at any point is safe, and leadership expires by itself.
  if (steps.wait_for(3s) != std::future_status::ready) std::_Exit(EXIT_SUCCESS);
  steps.get();
}

}  // namespace topickeeper

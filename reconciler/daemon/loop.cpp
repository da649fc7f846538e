#include "reconciler/daemon/loop.h"

#include <cstdlib>
#include <future>
#include <thread>

namespace topickeeper {

using namespace std::chrono_literals;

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

MonitorThread::MonitorThread(ClusterMonitor& monitor)
    : checks_(std::async(std::launch::async, [this, &monitor]() noexcept {
        for (; !stopping_; std::this_thread::sleep_for(100ms))
          monitor.step(Clock::now(), std::chrono::system_clock::now());
      })) {}

MonitorThread::~MonitorThread() {
  stopping_ = true;
  if (checks_.wait_for(1s) != std::future_status::ready) std::_Exit(EXIT_SUCCESS);
}

}  // namespace topickeeper

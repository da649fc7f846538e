#include "reconciler/daemon/loop.h"

#include <algorithm>
#include <cstdlib>
#include <future>
#include <thread>
#include <utility>

namespace topickeeper {

using namespace std::chrono_literals;

// The minimum covers the waits that do not follow the timeout, such as DNS's five seconds.
DaemonLoop::DaemonLoop(Duration timeout)
    : liveness_({.blocked = std::max<Duration>(2 * timeout, 10s)}) {}

void DaemonLoop::wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  changed_.notify_all();
}

void DaemonLoop::on_webhook() {
  has_webhook_ = true;
  wake();
}

LiveStatus DaemonLoop::live_status() {
  const std::lock_guard lock(mutex_);
  if (!ports_) return {};
  LiveStatus live{.stuck = liveness_.problem(Clock::now())};
  if (ports_->watcher) live.outage = ports_->watcher->outage();
  if (ports_->election) {
    live.election_problem = ports_->election->problem();
    live.is_elected = ports_->election->term() != 0;
  }
  return live;
}

void DaemonLoop::set_ports(const DaemonPorts* ports) {
  const std::lock_guard lock(mutex_);
  ports_ = ports;
}

void DaemonLoop::supervise(const DaemonPorts& ports) {
  const std::optional<std::string> stuck = liveness_.problem(Clock::now());
  if (ports.election) ports.election->set_eligible(!stuck);
  if (!stuck) ports.observer.heartbeat();
  if (std::exchange(was_stuck_, stuck.has_value()) || !stuck) return;
  // A log that nobody reads may be what blocks the loop, and it must not block this thread too.
  stuck_warning_ = std::async(std::launch::async, [&ports, stuck] { ports.observer.warn(*stuck); });
}

void DaemonLoop::sleep_until(Instant time) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, time, [&] { return woken_; });
  woken_ = false;
}

void DaemonLoop::run(const DaemonPorts& ports, DaemonOptions options,
                     const std::function<bool()>& interrupted) {
  Daemon daemon(ports, std::move(options));
  set_ports(&ports);
  auto steps = std::async(std::launch::async, [&] {
    while (!interrupted()) {
      liveness_.begin_step();
      if (has_webhook_.exchange(false)) daemon.on_webhook();
      sleep_until(daemon.step(Clock::now(), std::chrono::system_clock::now()));
    }
    daemon.shut_down();
  });
  while (!interrupted() && steps.wait_for(100ms) != std::future_status::ready) supervise(ports);
  wake();
  // A request cannot be cancelled. Stopping at any point is safe, and leadership expires by itself.
  if (steps.wait_for(3s) != std::future_status::ready) std::_Exit(EXIT_SUCCESS);
  set_ports(nullptr);
  stuck_warning_ = {};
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

#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>

#include "reconciler/daemon/daemon.h"

namespace topickeeper {

// Steps a daemon with the real clock, and sleeps between steps.
class DaemonLoop {
 public:
  // Starts the next step without waiting. Any thread may call it.
  void wake();

  // Runs until `interrupted` is true, and then shuts the daemon down. If that is still waiting for
  // the cluster three seconds later, it ends the process with status 0.
  void run(Daemon& daemon, const std::function<bool()>& interrupted);

 private:
  void sleep_until(Instant time);

  std::mutex mutex_;
  std::condition_variable changed_;
  bool woken_ = false;
};

// Steps a monitor in a thread of its own, for as long as it exists.
class MonitorThread {
 public:
  explicit MonitorThread(ClusterMonitor& monitor);
  MonitorThread(const MonitorThread&) = delete;
  MonitorThread& operator=(const MonitorThread&) = delete;

  // If the monitor is still waiting for the cluster a second later, it ends the process with
  // status 0.
  ~MonitorThread();

 private:
  std::atomic<bool> stopping_ = false;
  std::future<void> checks_;
};

}  // namespace topickeeper

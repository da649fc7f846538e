#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>

#include "reconciler/daemon/daemon.h"
#include "reconciler/daemon/live_status.h"
#include "reconciler/daemon/liveness.h"

namespace topickeeper {

// Steps a daemon with the real clock, and sleeps between steps. While it is stuck, it sends no
// heartbeat and takes no part in the election.
class DaemonLoop {
 public:
  // `timeout` is the connection's, which limits each wait for the cluster.
  explicit DaemonLoop(Duration timeout);

  // Starts the next step without waiting. Any thread may call these three.
  void wake();
  void on_webhook();
  LiveStatus live_status();

  // Runs a daemon until `interrupted` is true, and then shuts it down. If that is still waiting for
  // the cluster three seconds later, it ends the process with status 0.
  void run(const DaemonPorts& ports, DaemonOptions options,
           const std::function<bool()>& interrupted);

 private:
  void sleep_until(Instant time);
  void supervise(const DaemonPorts& ports);
  void set_ports(const DaemonPorts* ports);

  Liveness liveness_;
  std::atomic<bool> has_webhook_ = false;
  bool was_stuck_ = false;
  std::future<void> stuck_warning_;

  std::mutex mutex_;  // guards the rest
  std::condition_variable changed_;
  bool woken_ = false;
  const DaemonPorts* ports_ = nullptr;  // during `run`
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

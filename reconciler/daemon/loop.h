#pragma once

#include <condition_variable>
#include <functional>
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

}  // namespace topickeeper

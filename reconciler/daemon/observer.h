#pragma once

#include <chrono>
#include <string_view>

#include "cluster/ports.h"
#include "report/status/status.h"

namespace topickeeper {

// What the daemon reports to. Calls must return quickly. They come from the daemon's thread, unless
// said otherwise.
class Observer : public virtual Port {
 public:
  // The whole status, whenever it may have changed.
  virtual void publish(DaemonStatus status) = 0;
  virtual void reconciled(std::chrono::duration<double> took, bool succeeded) = 0;
  virtual void changed(const AppliedChange& change) = 0;
  virtual void note(std::string_view message) = 0;
  // Any thread may call it.
  virtual void warn(std::string_view message) = 0;
  // One other thread calls it often, for as long as the daemon is not stuck.
  virtual void heartbeat() = 0;
};

}  // namespace topickeeper

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "cluster/ports.h"

// The ports that only the daemon needs. Each runs a thread of its own, calls `WakeCallback` from
// there when it has news, rides out outages with capped back-off, and is safe to call from any
// thread.
namespace topickeeper {

using WakeCallback = std::function<void()>;

struct ClusterChanges {
  bool everything = false;  // anything may have changed, as after a reconnect
  bool brokers = false;     // or the controller, or a request to it
  std::set<ResourceKey> resources{};
};

class Watcher : public virtual Port {
 public:
  // What has changed since the last call.
  virtual ClusterChanges take_changes() = 0;
};

// Destroying it hands leadership over at once.
class Election : public virtual Port {
 public:
  // 0 while this process does not lead, or cannot be sure that it does. Otherwise a number that is
  // new each time that it becomes leader. Answers from memory.
  virtual uint64_t term() const = 0;

  // Why this process cannot take part in the election now, if it cannot.
  virtual std::optional<std::string> problem() const = 0;
};

}  // namespace topickeeper

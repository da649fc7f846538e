#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

#include "cluster/ports.h"

// The ports that only the daemon needs. Each runs its own thread, and calls the `WakeCallback` from
// that thread when something has changed. Each retries with capped back-off during an outage, and
// is safe to call from any thread.
namespace topickeeper {

using WakeCallback = std::function<void()>;

struct ClusterChanges {
  bool everything = false;  // anything may have changed, as after a reconnect
  bool brokers = false;     // the brokers, the controller or the reassignment request changed
  std::set<ResourceKey> resources{};
};

class Watcher : public virtual Port {
 public:
  // Returns what has changed since the last call.
  virtual ClusterChanges take_changes() = 0;

  // Set while no server can be reached. Does no I/O.
  virtual std::optional<std::string> outage() const { return std::nullopt; }
};

// A leader election among daemons. Destroying it gives up leadership at once.
class Election : public virtual Port {
 public:
  // Returns 0 unless this process is sure that it is the leader. Otherwise returns a number that
  // changes each time it becomes the leader. Does no I/O.
  virtual uint64_t term() const = 0;

  // Why this process cannot take part in the election now, if it cannot.
  virtual std::optional<std::string> problem() const = 0;

  // While this is false, the process gives up leadership and does not seek it. Does no I/O.
  virtual void set_eligible(bool eligible) = 0;

  // Tells the other replicas, in the background, that this one has received a webhook.
  virtual void announce_webhook() = 0;

  // Whether any replica has announced a webhook since the last call.
  virtual bool take_announced_webhook() = 0;
};

}  // namespace topickeeper

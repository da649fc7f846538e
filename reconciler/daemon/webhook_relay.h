#pragma once

#include <optional>
#include <string>

#include "cluster/coordination.h"

namespace topickeeper {

// Passes a webhook on to the daemon that acts on it, since a load balancer may give it to any. A
// standby tells its leader through the election. A leader that waits for an owner's lease tells
// the holder through the store, which only a leader may write.
class WebhookRelay {
 public:
  struct Role {
    bool is_standby = false;
    bool awaits_lease = false;
  };

  WebhookRelay(Election* election, Writer& writer) : election_(election), writer_(writer) {}

  void received() { is_received_ = true; }

  // Returns true if another daemon has passed a webhook on. `state` is null while the cluster
  // cannot be read, and `wall` is in milliseconds since 1970.
  bool step(Role role, const State* state, int64_t wall);

 private:
  bool step_store(const State& state, int64_t wall);

  Election* election_;
  Writer& writer_;
  bool is_received_ = false;
  bool must_store_ = false;
  std::optional<std::string> stored_;
};

}  // namespace topickeeper

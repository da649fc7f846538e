#pragma once

#include <optional>
#include <string>

#include "cluster/ports.h"

namespace topickeeper {

// Tells other runs that a runner is alive, through a store entry that says until when.
class Heartbeat {
 public:
  Heartbeat(Backend backend, const std::string& runner_id);

  // Writes the entry if that is due. `now` is in milliseconds since 1970. Fails only if no earlier
  // write is still valid.
  Result<void> renew(int64_t now);

  // Whether other runs may have seen it lapse. It says so once for each lapse.
  bool take_lapse(int64_t now);

  // Removes the entry, so that the runner's moves can be resumed at once. If that fails, the
  // heartbeat lapses by itself.
  void release();

 private:
  Result<void> put(std::optional<std::string> value);

  Backend backend_;
  ResourceKey key_;
  std::optional<int64_t> renewed_at_;
  bool may_exist_ = false;
};

}  // namespace topickeeper

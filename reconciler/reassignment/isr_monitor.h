#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "reconciler/reassignment/job.h"
#include "reconciler/reassignment/window.h"

namespace topickeeper {

// Narrows the window while partitions that are not being moved have fallen out of sync, since the
// copying may be the cause. Replicas that were out of sync from the start do not count: the moves
// may be what repairs them.
class IsrMonitor {
 public:
  // `cluster` must hold every topic with its health, and the brokers' defaults.
  void observe(const State& cluster, std::span<const ReassignmentJob> jobs);

  // Halved for each observation in a row that found such partitions, and doubled again for each
  // that did not. Zero while any of them is below min.insync.replicas.
  MoveLimits narrow(MoveLimits limits) const;

  // Says why the window is narrowed, if it is.
  std::optional<std::string> notice() const;

 private:
  struct Baseline {
    TopicIdentity identity{};
    std::vector<int> in_sync{};  // the most that each partition has had
  };

  ByName<Baseline> baselines_;
  std::vector<std::string> out_of_sync_;
  std::vector<std::string> below_min_isr_;
  int halvings_ = 0;
};

}  // namespace topickeeper

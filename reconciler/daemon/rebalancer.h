#pragma once

#include <optional>
#include <string>

#include "reconciler/daemon/cluster_cache.h"
#include "reconciler/daemon/monitor.h"
#include "spec/desired.h"

namespace topickeeper {

// Decides when the daemon rebalances by itself, and plans that. Of all the daemons of a cluster,
// only the one that holds a lease in the store does so, since two with different settings would
// undo each other's moves.
class AutoRebalancer {
 public:
  struct Inputs {
    const Desired& desired;
    const PlanOptions& options;  // with `now` set
    const DaemonStatus& status;  // as of the last pass
    const ClusterMonitor::Figures& figures;
    ClusterCache& cache;  // which has a state
    Inspector& inspector;
    Instant now;
    bool is_idle;  // no pass is due, and no action is running
  };

  AutoRebalancer(std::string runner_id, Duration interval)
      : runner_id_(std::move(runner_id)), interval_(interval) {}

  // Returns the plan to start now, if any. It either writes the lease or moves replicas.
  std::optional<Plan> step(const Inputs& inputs);

  // For when the brokers or the settings have changed.
  void look_soon() { next_look_ = {}; }

  // The write that gives up the lease, if this daemon holds it.
  std::optional<PutStoreEntry> release(const State& state) const;

  // What it is doing, or why it does nothing. Unset while `rebalance.auto` is off.
  const std::optional<std::string>& note() const { return note_; }

 private:
  bool is_leased_to_other(const State& state, int64_t now) const;
  std::optional<Plan> renew_lease(const Inputs& inputs);
  std::optional<Plan> look(const Inputs& inputs);
  Plan plan(const Inputs& inputs, const State& state, const PlanOptions& options);

  std::string runner_id_;
  Duration interval_;
  Instant next_lease_write_{};
  Instant next_look_{};
  bool was_cut_short_ = false;  // by the time that was left in the window
  std::optional<std::string> note_;
};

}  // namespace topickeeper

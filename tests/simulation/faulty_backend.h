#pragma once

#include "cluster/coordination.h"
#include "tests/simulation/simulation.h"

namespace topickeeper::testing {

// Thrown to kill the simulated process.
struct Crash {};

// One process's connection to the cluster. It injects the faults of reads and writes.
class FaultyBackend : public Reader, public Inspector, public Writer, public Watcher {
 public:
  FaultyBackend(Simulation& sim, ProcessInfo& process) : sim_(sim), process_(process) {}

  bool elected = false;  // its writes should succeed only while it is the leader

  // Every call fails for a while, and the watcher misses the changes made in that time.
  void lose_session();
  bool is_connected() const { return sim_.now >= reconnects_; }

  Result<State> read_cluster() override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;
  void read_usage(std::span<const std::string> names, State& state) override;
  void read_sizes(std::span<const std::string> names, State& state) override;
  void read_defaults(const std::set<BrokerId>& down, State& state) override;
  std::vector<WriteOutcome> write(std::span<const Write> writes) override;
  ClusterChanges take_changes() override;

  Backend ports() {
    const std::shared_ptr<FaultyBackend> unowned(std::shared_ptr<void>(), this);
    return {unowned, unowned, unowned};
  }

 private:
  bool maybe_run_others(int odds, const ResourceKey& about = {});
  bool read_fails();
  void make_stale(const ResourceKey& resource, Instant time, State& state);
  State read_with_lag(std::span<const ResourceKey> resources);
  void pass_crash_point(Fault fault);
  WriteOutcome send(const Write& write, bool reassignment_requested);

  Simulation& sim_;
  ProcessInfo& process_;
  Instant reconnects_{};
  bool missed_changes_ = false;
  size_t changes_taken_ = 0;
  std::pair<size_t, bool> overview_taken_{};
};

}  // namespace topickeeper::testing

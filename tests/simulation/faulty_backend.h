#pragma once

#include "cluster/coordination.h"
#include "tests/simulation/simulation.h"

namespace topickeeper::testing {

// Thrown through the process that it kills.
struct Crash {};

// One process's way to the cluster, with all that can go wrong on it.
class Link : public Reader, public Inspector, public Writer, public Watcher {
 public:
  Link(World& world, Author& author) : world_(world), author_(author) {}

  bool elected = false;  // its writes are meant to depend on `World::leader`

  // Nothing gets through for a while, and the changes of that time go unannounced.
  void lose_session();
  bool is_connected() const { return world_.now >= reconnects_; }

  Result<State> read_cluster() override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& state) override;
  void read_usage(std::span<const std::string> names, State& state) override;
  void read_sizes(std::span<const std::string> names, State& state) override;
  void read_defaults(State& state) override;
  std::vector<WriteOutcome> write(std::span<const Write> writes) override;
  ClusterChanges take_changes() override;

  Backend backend() {
    const std::shared_ptr<Link> unowned(std::shared_ptr<void>(), this);
    return {unowned, unowned, unowned};
  }

 private:
  bool let_others_act(int odds, const ResourceKey& about = {});
  bool read_fails();
  void turn_back(const ResourceKey& resource, Instant time, State& state);
  State look_at(std::span<const ResourceKey> resources);
  void pass_crash_point(Fault fault);
  WriteOutcome send(const Write& write, bool reassignment_requested);

  World& world_;
  Author& author_;
  Instant reconnects_{};
  bool missed_changes_ = false;
  size_t changes_taken_ = 0;
  std::pair<size_t, bool> overview_taken_{};
};

}  // namespace topickeeper::testing

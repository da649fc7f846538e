#pragma once

#include <functional>
#include <stdexcept>

#include "base/lookup.h"
#include "cluster/ports.h"
#include "cluster/resources/entities.h"
#include "planner/planner.h"
#include "reconciler/executor/executor.h"

namespace topickeeper::testing {

// Which back end a FakeCluster behaves like.
enum class BackendKind { zookeeper, admin };

// A cluster in memory. Like Kafka, it stores a write at once and acts on it later, in `tick`. The
// tests in tests/contract/ run against both it and the real back ends.
class FakeCluster : public Reader, public Inspector, public Writer {
 public:
  explicit FakeCluster(State initial, BackendKind like = BackendKind::zookeeper)
      : backend_kind(like), state(std::move(initial)) {
    tick();
  }

  const BackendKind backend_kind;
  State state;
  ByName<ConfigMap> broker_configs;
  std::map<BrokerId, ConfigMap> static_configs;     // empty for a broker that is not listed
  std::map<ResourceKey, ConfigMap> entity_configs;  // quotas and ACLs
  ByName<TopicUsage> usage;
  ByName<std::vector<int64_t>> partition_bytes;  // while it is empty, all sizes are unknown
  std::map<BrokerId, int64_t> capacities;
  OffsetSample offsets;
  bool controller_works = true;
  bool copying_works = true;
  bool deletion_enabled = true;
  Confirmation confirmation;  // returned for every write
  int writes_made = 0;
  // If set, it decides each write's outcome. It can call `make` to let the write happen as well.
  std::function<WriteOutcome(const Write&, const std::function<WriteOutcome()>& make)> intercept;

  // Does the controller's pending work. It asks `delays` before each job whether to leave it.
  void tick(const std::function<bool()>& delays = [] { return false; });
  void stop_broker(BrokerId id);
  void start_broker(BrokerId id);

  Result<State> read_cluster() override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& into) override;
  void read_usage(std::span<const std::string> names, State& into) override;
  void read_sizes(std::span<const std::string> names, State& into) override;
  void read_disks(State& into) override;
  OffsetSample read_offsets(const State& /*state*/) override { return offsets; }
  void read_defaults(const std::set<BrokerId>& down, State& into) override;
  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& /*stored*/) override {
    return {writes.size(), confirmation};
  }
  std::vector<WriteOutcome> write(std::span<const Write> writes) override;

  // The three steps of a write, so that a test can inject faults between them. The back end checks
  // the write against what it read, Kafka checks it against the true state, and Kafka stores it.
  // Each check returns an outcome only if the write fails it.
  std::optional<WriteOutcome> check_in_backend(const Write& write, const State& fresh) const;
  std::optional<WriteOutcome> check_in_kafka(const Write& write) const;
  void store(const Write& write);

  Backend backend() {
    const std::shared_ptr<FakeCluster> unowned(this, [](FakeCluster*) {});
    return {unowned, unowned, unowned};
  }

  // Call this after replacing `state`.
  void reset_health() {
    health_.clear();
    tick();
  }

  PartitionHealth& health(const std::string& topic, int partition) {
    return health_.at(topic).at(partition);
  }

  // How many of the topic's partitions the controller has started.
  int partitions_online(const std::string& topic) const {
    const TopicHealth* known = find_in(health_, topic);
    return known ? count_of(*known) : 0;
  }

  // The wall clock of `run`, in milliseconds.
  int64_t wall_clock() const {
    return std::chrono::duration_cast<Duration>(now_.time_since_epoch()).count();
  }

  Plan plan(const Desired& desired, PlanOptions options = {}) {
    options.now = std::max(options.now, wall_clock());
    State read = *read_cluster();
    if (!read_required_facts(*this, *this, required_facts(desired, read, options), read))
      throw std::logic_error("cannot read");
    return make_plan(desired, read, options);
  }

  // Steps the executor until it finishes, one simulated second at a time.
  std::vector<Outcome> run(const Plan& plan, const ExecutorOptions& options = {}) {
    const auto executor = start(plan, options);
    for (int steps = 0; !executor->finished(); ++steps) {
      if (steps > 10000) throw std::logic_error("the executor never finished");
      step({executor.get()});
    }
    return executor->outcomes();
  }

  std::unique_ptr<Executor> start(const Plan& plan, ExecutorOptions options = {}) {
    options.wall_clock = [this] { return wall_clock(); };
    return std::make_unique<Executor>(plan, backend(), std::move(options));
  }

  // Lets simulated seconds pass, in each of which these executors and the controller take a step.
  void step(std::initializer_list<Executor*> executors, int64_t seconds = 1) {
    while (seconds-- > 0) {
      now_ += std::chrono::seconds(1);
      for (Executor* executor : executors) executor->step(now_);
      tick();
    }
  }

 private:
  Capabilities capabilities() const;
  bool is_live(BrokerId id) const { return state.brokers.contains(id); }
  Replicas live_among(Replicas replicas) const;
  Assignment place(int partitions, int replication_factor) const;
  void set_in_sync(const std::string& topic, int partition, const Replicas& replicas);
  void finish_moves(const std::string& name, const std::function<bool()>& delays);

  void apply(const CreateTopic& create);
  void apply(const AddPartitions& add);
  void apply(const AlterConfig& alter);
  void apply(const Reassign& reassign);
  void apply(const CancelMoves& cancel);
  void apply(const ElectLeaders& elect);
  void apply(const PutStoreEntry& put);
  void apply(const DeleteTopic& deletion);

  ByName<TopicHealth> health_;
  std::map<BrokerId, Broker> stopped_;
  Instant now_{};
};

}  // namespace topickeeper::testing

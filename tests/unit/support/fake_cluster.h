#pragma once

#include <functional>
#include <stdexcept>

#include "base/lookup.h"
#include "cluster/ports.h"
#include "cluster/resources/entities.h"
#include "planner/planner.h"
#include "reconciler/executor/executor.h"

namespace topickeeper::testing {

// The back end that a cluster in memory behaves like.
enum class BackendKind { zookeeper, admin };

// A cluster in memory. Like Kafka, it stores a write at once and acts on it later, in `tick`.
// tests/contract holds it to the same promises as the real back ends.
class FakeCluster : public Reader, public Inspector, public Writer {
 public:
  explicit FakeCluster(State initial, BackendKind like = BackendKind::zookeeper)
      : backend_kind(like), state(std::move(initial)) {
    tick();
  }

  const BackendKind backend_kind;
  State state;
  ByName<ConfigMap> broker_configs;
  std::map<BrokerId, ConfigMap> static_configs;     // a broker that has none keeps them to itself
  std::map<ResourceKey, ConfigMap> entity_configs;  // quotas and ACLs
  ByName<TopicUsage> usage;
  bool controller_works = true;
  bool copying_works = true;
  bool deletion_enabled = true;
  Confirmation confirmation;  // of every write
  int writes_made = 0;
  // May answer in the cluster's place; calling `make` lets the write happen all the same.
  std::function<WriteOutcome(const Write&, const std::function<WriteOutcome()>& make)> intercept;

  // The controller does its pending jobs, but for those that `dawdles` puts off.
  void tick(const std::function<bool()>& dawdles = [] { return false; });
  void stop_broker(BrokerId id);
  void start_broker(BrokerId id);

  Result<State> read_cluster() override;
  Result<State> read_resources(std::span<const ResourceKey> resources) override;
  Result<void> read_health(std::span<const std::string> names, State& into) override;
  void read_usage(std::span<const std::string> names, State& into) override;
  void read_sizes(std::span<const std::string> /*names*/, State& /*into*/) override {}
  void read_defaults(State& into) override;
  std::vector<Confirmation> confirm(std::span<const Write* const> writes,
                                    const State& /*stored*/) override {
    return {writes.size(), confirmation};
  }
  std::vector<WriteOutcome> write(std::span<const Write> writes) override;

  // The three steps of a write, for those who put faults between them: the back end checks it
  // against a read, Kafka checks it against the truth, and Kafka stores it.
  std::optional<WriteOutcome> objection(const Write& write, const State& fresh) const;
  std::optional<WriteOutcome> refusal(const Write& write) const;
  void store(const Write& write);

  Backend backend() {
    const std::shared_ptr<FakeCluster> unowned(this, [](FakeCluster*) {});
    return {unowned, unowned, unowned};
  }

  // After `state` has been replaced.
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

  Plan plan(const Desired& desired, const PlanOptions& options = {}) {
    State read = *read_cluster();
    if (!read_required_facts(*this, *this, needs(desired, read, options), read))
      throw std::logic_error("cannot read");
    return make_plan(desired, read, options);
  }

  // Steps the executor to its end, a simulated second at a time.
  std::vector<Outcome> run(const Plan& plan, const ExecutorOptions& options = {}) {
    Executor executor(plan, backend(), options);
    for (int steps = 0; !executor.finished(); ++steps) {
      if (steps > 10000) throw std::logic_error("the executor never finished");
      executor.step(now_ += std::chrono::seconds(1));
      tick();
    }
    return executor.outcomes();
  }

 private:
  Capabilities capabilities() const;
  bool is_live(BrokerId id) const { return state.brokers.contains(id); }
  Replicas live_among(Replicas replicas) const;
  Assignment place(int partitions, int replication_factor) const;
  void settle_on(const std::string& topic, int partition, const Replicas& replicas);
  void finish_moves(const std::string& name, const std::function<bool()>& dawdles);

  void keep(const CreateTopic& create);
  void keep(const AddPartitions& add);
  void keep(const AlterConfig& alter);
  void keep(const Reassign& reassign);
  void keep(const CancelMoves& cancel);
  void keep(const ElectLeaders& elect);
  void keep(const PutStoreEntry& put);
  void keep(const DeleteTopic& deletion);

  ByName<TopicHealth> health_;
  std::map<BrokerId, Broker> stopped_;
  Instant now_{};
};

}  // namespace topickeeper::testing

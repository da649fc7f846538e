#pragma once

#include <array>
#include <functional>
#include <set>

#include "base/lookup.h"
#include "cluster/entities.h"
#include "cluster/expectation.h"
#include "cluster/ports.h"
#include "planner/planner.h"
#include "reconciler/executor.h"

namespace topickeeper::testing {

// A cluster in memory. Like Kafka, it stores a write at once and acts on it later, in `tick`.
class FakeCluster : public Reader, public Inspector, public Writer {
 public:
  explicit FakeCluster(State initial) : state(std::move(initial)) { tick(); }

  State state;
  ByName<ConfigMap> broker_configs;
  std::map<ResourceKey, ConfigMap> entity_configs;  // quotas and ACLs
  ByName<TopicUsage> usage;
  bool controller_works = true;
  bool copying_works = true;
  bool deletion_enabled = true;
  int writes_made = 0;
  // May answer in the cluster's place; calling `make` lets the write happen all the same.
  std::function<WriteOutcome(const Write&, const std::function<WriteOutcome()>& make)> intercept;

  void tick() {
    if (!controller_works) return;
    std::erase_if(state.topics,
                  [&](const auto& entry) { return entry.second.deleting && deletion_enabled; });
    std::erase_if(health_, [&](const auto& entry) { return !state.topics.contains(entry.first); });
    for (auto& [name, topic] : state.topics) {
      topic.deleting = false;
      TopicHealth& health = health_[name];
      for (size_t partition = health.size(); partition < topic.assignment.size(); ++partition) {
        health.push_back({topic.assignment[partition].front(), topic.assignment[partition]});
      }
      if (!copying_works) continue;
      for (const auto& [partition, target] : std::exchange(topic.moving, {})) {
        const BrokerId leader = health[partition].leader;
        topic.assignment[partition] = target;
        health[partition] = {contains(target, leader) ? leader : target.front(), target};
      }
    }
  }

  Result<State> read_cluster() override { return state; }

  Result<State> read_some(std::span<const ResourceKey> resources) override {
    State some = state;
    std::erase_if(some.topics,
                  [&](const auto& entry) { return !contains(resources, topic_key(entry.first)); });
    std::erase_if(some.records, [&](const auto& entry) {
      const std::string group = entry.first.substr(0, entry.first.find('/') + 1);
      return !contains(resources, record_key(entry.first)) &&
             !contains(resources, record_key(group));
    });
    for (const ResourceKey& resource : resources) {
      if (resource.kind == ResourceKind::quota || resource.kind == ResourceKind::acl) {
        some.configs.insert(entity_configs.begin(), entity_configs.end());
        some.configs[all_of_kind(resource.kind)] = ConfigMap();
      }
      if (resource.kind == ResourceKind::broker)
        some.configs[resource] = broker_configs[resource.name];
    }
    return some;
  }

  Result<void> read_health(std::span<const std::string> names, State& into) override {
    for (const std::string& name : names) {
      const TopicState* topic = find_in(into.topics, name);
      if (topic) (into.health[name] = health_[name]).resize(topic->assignment.size());
    }
    return {};
  }

  void read_usage(std::span<const std::string> names, State& into) override {
    for (const std::string& name : names) into.usage[name] = usage[name];
  }

  void read_sizes(std::span<const std::string> /*names*/, State& /*into*/) override {}
  void read_defaults(State& /*into*/) override {}

  Backend backend() {
    const std::shared_ptr<FakeCluster> unowned(this, [](FakeCluster*) {});
    return {unowned, unowned, unowned};
  }

  std::vector<WriteOutcome> write(std::span<const Write> writes) override {
    std::vector<WriteOutcome> outcomes;
    for (const Write& write : writes) {
      const auto make = [&]() -> WriteOutcome {
        if (auto difference = mismatch(write, *read_some(std::array{resource_of(write)})))
          return {WriteOutcome::Kind::stale, *difference};
        std::visit([&](const auto& held) { store(held); }, write);
        ++writes_made;
        return {};
      };
      outcomes.push_back(intercept ? intercept(write, make) : make());
    }
    return outcomes;
  }

  Plan plan(const Desired& desired, const PlanOptions& options = {}) {
    State read = state;
    if (!read_needs(*this, *this, needs(desired, read, options), read))
      throw std::logic_error("cannot read");
    return make_plan(desired, read, options);
  }

  // After `state` has been replaced.
  void forget_health() {
    health_.clear();
    tick();
  }

  PartitionHealth& health(const std::string& topic, int partition) {
    return health_.at(topic).at(partition);
  }

  // Steps the executor to its end, a simulated second at a time.
  std::vector<Outcome> run(Plan plan, ExecutorOptions options = {}) {
    Executor executor(std::move(plan), backend(), std::move(options));
    for (int steps = 0; !executor.finished(); ++steps) {
      if (steps > 10000) throw std::logic_error("the executor never finished");
      executor.step(now_ += std::chrono::seconds(1));
      tick();
    }
    return executor.outcomes();
  }

 private:
  void store(const CreateTopic& create) {
    state.topics[create.topic] = {.identity = {"new-" + std::to_string(writes_made)},
                                  .assignment = create.assignment,
                                  .config = create.config};
  }

  void store(const AddPartitions& add) {
    Assignment& assignment = state.topics.at(add.topic).assignment;
    assignment.insert(assignment.end(), add.added.begin(), add.added.end());
  }

  void store(const AlterConfig& alter) {
    const auto& [kind, name] = alter.resource;
    ConfigMap* overrides = kind == ResourceKind::topic ? &state.topics.at(name).config : nullptr;
    if (!overrides)
      overrides =
          kind == ResourceKind::broker ? &broker_configs[name] : &entity_configs[alter.resource];
    *overrides = with_changes(*overrides, alter.changes);
  }

  void store(const Reassign& reassign) {
    TopicState& topic = state.topics.at(reassign.topic);
    for (const Move& move : reassign.moves) {
      topic.moving[move.partition] = move.to;
      std::ranges::copy(move.added(), std::back_inserter(topic.assignment[move.partition]));
    }
  }

  void store(const CancelMoves& cancel) {
    for (const int partition : cancel.partitions) {
      state.topics.at(cancel.topic).moving.erase(partition);
      state.topics.at(cancel.topic).assignment[partition] = health(cancel.topic, partition).in_sync;
    }
  }

  void store(const ElectLeaders& elect) {
    for (const int partition : elect.partitions) {
      health_[elect.topic][partition].leader =
          state.topics.at(elect.topic).assignment[partition].front();
    }
  }

  void store(const PutRecord& put) {
    state.records.erase(put.resource.name);
    if (put.to) state.records[put.resource.name] = *put.to;
  }

  void store(const DeleteTopic& deletion) { state.topics.at(deletion.topic).deleting = true; }

  ByName<TopicHealth> health_;
  Instant now_{};
};

}  // namespace topickeeper::testing

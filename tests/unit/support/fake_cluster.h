#pragma once

#include <functional>
#include <set>

#include "base/lookup.h"
#include "cluster/expectation.h"
#include "cluster/ports.h"
#include "reconciler/executor.h"

namespace topickeeper::testing {

// A cluster in memory. Like Kafka, it stores a write at once and acts on it later, in `tick`.
class FakeCluster : public Reader, public Writer {
 public:
  explicit FakeCluster(State initial) : state(std::move(initial)) { tick(); }

  State state;
  bool controller_works = true;
  bool deletion_enabled = true;
  int writes_made = 0;
  // May answer in the cluster's place; calling `make` lets the write happen all the same.
  std::function<WriteOutcome(const Write&, const std::function<WriteOutcome()>& make)> intercept;

  void tick() {
    if (!controller_works) return;
    std::erase_if(state.topics, [&](auto& entry) {
      return std::exchange(entry.second.deleting, false) && deletion_enabled;
    });
    std::erase_if(health_, [&](const auto& entry) { return !state.topics.contains(entry.first); });
    for (const auto& [name, topic] : state.topics) {
      TopicHealth& health = health_[name];
      for (size_t partition = health.size(); partition < topic.assignment.size(); ++partition) {
        health.push_back({topic.assignment[partition].front(), topic.assignment[partition]});
      }
    }
  }

  Result<State> read_cluster() override { return state; }

  Result<State> read_topics(std::span<const std::string> names) override {
    State some = state;
    std::erase_if(some.topics, [&](const auto& entry) { return !contains(names, entry.first); });
    return some;
  }

  Result<void> read_health(std::span<const std::string> names, State& into) override {
    for (const std::string& name : names) {
      const TopicState* topic = find_in(into.topics, name);
      if (topic) (into.health[name] = health_[name]).resize(topic->assignment.size());
    }
    return {};
  }

  std::vector<WriteOutcome> write(std::span<const Write> writes) override {
    std::vector<WriteOutcome> outcomes;
    for (const Write& write : writes) {
      const auto make = [&]() -> WriteOutcome {
        if (auto difference = mismatch(write, state))
          return {WriteOutcome::Kind::stale, *difference};
        std::visit([&](const auto& held) { store(held); }, write);
        ++writes_made;
        return {};
      };
      outcomes.push_back(intercept ? intercept(write, make) : make());
    }
    return outcomes;
  }

  // Steps the executor to its end, a simulated second at a time.
  std::vector<Outcome> run(Plan plan, ExecutorOptions options = {}) {
    Executor executor(std::move(plan), *this, *this, options);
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
    ConfigMap& config = state.topics.at(alter.resource.name).config;
    config = with_changes(config, alter.changes);
  }

  void store(const DeleteTopic& deletion) { state.topics.at(deletion.topic).deleting = true; }

  ByName<TopicHealth> health_;
  Instant now_{};
};

}  // namespace topickeeper::testing

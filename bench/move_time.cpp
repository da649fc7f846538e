// Runs large reassignments on the cluster in memory, in simulated time. Prints a line per scenario:
// its name, the partitions moved, the hours taken, and the hours that the busiest broker needs at
// the throttle, with tabs between.

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <random>
#include <string_view>

#include <fmt/format.h>

#include "tests/unit/support/fake_cluster.h"

namespace topickeeper::testing {
namespace {

constexpr int racks = 3;
constexpr int topics = 400;
constexpr int partitions = 20;
constexpr double throttle = 50 << 20;

constexpr double seconds_per_step = 0.05;  // for its requests
constexpr double poll_seconds = 0.5;
constexpr double max_idle_seconds = 5;  // so that the heartbeat does not lapse

struct Scenario {
  std::string_view name;
  int brokers = 0;
  int occupied = 0;  // the replicas start on brokers 0 to this, exclusive
  std::set<BrokerId> drained{};
};

State scatter(const Scenario& scenario, std::mt19937& random) {
  State state;
  for (BrokerId id = 0; id < scenario.brokers; ++id)
    state.brokers[id].rack = std::to_string(id % racks);
  for (int topic = 0; topic < topics; ++topic) {
    Assignment assignment(partitions);
    for (Replicas& replicas : assignment) {
      for (int rack = 0; rack < racks; ++rack)
        replicas.push_back(static_cast<int>(random() % (scenario.occupied / racks)) * racks + rack);
      std::ranges::shuffle(replicas, random);
    }
    const std::string name = fmt::format("topic-{}", topic);
    state.topics[name] = {.identity = {name}, .assignment = std::move(assignment)};
  }
  return state;
}

// Copies take time. A broker's copies share its rate equally, in each direction.
class CopyingCluster : public FakeCluster {
 public:
  CopyingCluster(const Scenario& scenario, std::mt19937& random)
      : FakeCluster(scatter(scenario, random), BackendKind::admin) {
    std::lognormal_distribution<double> topic_size(std::log(100e6), 2.3);
    for (const auto& [name, topic] : state.topics) {
      const double typical = random() % 100 < 15 ? 0 : topic_size(random);
      std::lognormal_distribution<double> skew(0, random() % 10 == 0 ? 0.9 : 0.25);
      sizes_[name].resize(partitions);
      std::ranges::generate(sizes_[name], [&] { return std::min(typical * skew(random), 200e9); });
    }
  }

  void read_sizes(std::span<const std::string> names, State& into) override {
    for (const std::string& name : names) {
      std::vector<ReplicaSizes>& sizes = into.sizes[name];
      sizes.resize(partitions);
      for (int partition = 0; partition < partitions; ++partition) {
        for (const BrokerId id : state.topics.at(name).assignment[partition]) {
          const auto copied = value_in(copied_, Copy{name, partition, id});
          sizes[partition][id] = static_cast<int64_t>(copied.value_or(sizes_[name][partition]));
        }
      }
    }
  }

  std::vector<WriteOutcome> write(std::span<const Write> writes) override {
    for (const Write& write : writes) {
      const auto* start = std::get_if<Reassign>(&write);
      for (const Move& move : start ? start->moves : std::vector<Move>()) {
        running_.emplace(start->topic, move.partition);
        for (const BrokerId id : move.added()) copied_[{start->topic, move.partition, id}] = 0;
      }
    }
    return FakeCluster::write(writes);
  }

  // Skipping the time in which nothing ends keeps the benchmark short.
  double seconds_until_a_copy_ends() {
    double least = copied_.empty() ? poll_seconds : max_idle_seconds;
    for (const auto& [copy, rate] : rates())
      least = std::min(least, (size_of(copy) - copied_.at(copy)) / rate);
    return least;
  }

  void copy_for(double seconds) {
    for (const auto& [copy, rate] : rates()) {
      copied_.at(copy) += rate * seconds;
      if (copied_.at(copy) >= size_of(copy)) copied_.erase(copy);
    }
    std::erase_if(running_, [&](const auto& move) { return finish(move.first, move.second); });
  }

 private:
  struct Copy {
    std::string topic;
    int partition = 0;
    BrokerId destination = 0;

    auto operator<=>(const Copy&) const = default;
  };

  double size_of(const Copy& copy) const { return sizes_.at(copy.topic)[copy.partition]; }

  std::map<Copy, double> rates() {
    std::map<BrokerId, int> sending;
    std::map<BrokerId, int> receiving;
    for (const auto& [copy, bytes] : copied_) {
      ++sending[health(copy.topic, copy.partition).leader];
      ++receiving[copy.destination];
    }
    std::map<Copy, double> rates;
    for (const auto& [copy, bytes] : copied_) {
      rates[copy] = throttle / std::max(sending[health(copy.topic, copy.partition).leader],
                                        receiving[copy.destination]);
    }
    return rates;
  }

  bool finish(const std::string& name, int partition) {
    TopicState& topic = state.topics.at(name);
    const auto is_copying = [&](BrokerId id) { return copied_.contains({name, partition, id}); };
    if (std::ranges::any_of(topic.adding[partition], is_copying)) return false;
    const Replicas& target = topic.assignment[partition] = topic.moving.at(partition);
    topic.moving.erase(partition);
    topic.adding.erase(partition);
    PartitionHealth& now = health(name, partition);
    now = {contains(target, now.leader) ? now.leader : target.front(), target};
    return true;
  }

  ByName<std::vector<double>> sizes_;
  std::map<Copy, double> copied_;
  std::set<std::pair<std::string, int>> running_;
};

void measure(const Scenario& scenario, unsigned seed) {
  std::mt19937 random(seed);
  CopyingCluster cluster(scenario, random);
  const Plan plan = cluster.plan(
      {}, {.settings = {.drain = scenario.drained}, .rebalance = scenario.drained.empty()});
  double seconds = 0;
  const auto elapsed = [&] { return Duration(std::llround(seconds * 1000)); };
  Executor executor(plan, cluster.backend(), {.wall_clock = [&] { return elapsed().count(); }});
  while (!executor.finished()) {
    const bool progressed = executor.step(Instant() + elapsed());
    const double passed =
        progressed ? seconds_per_step
                   : std::ceil(cluster.seconds_until_a_copy_ends() / poll_seconds) * poll_seconds;
    cluster.copy_for(passed);
    seconds += passed;
  }
  for (const Outcome& outcome : executor.outcomes()) {
    if (outcome.kind != Outcome::Kind::done) throw std::runtime_error(outcome.detail);
  }
  fmt::print("{}\t{}\t{:.3f}\t{:.3f}\n", scenario.name, executor.progress().partitions,
             seconds / 3600, static_cast<double>(*plan.busiest_broker_bytes) / throttle / 3600);
}

}  // namespace
}  // namespace topickeeper::testing

// The one argument is the seed.
int main(int argc, char** argv) try {
  const std::vector<topickeeper::testing::Scenario> scenarios = {
      {.name = "rebalance 60 + 3 brokers", .brokers = 63, .occupied = 60},
      {.name = "rebalance 54 + 9 brokers", .brokers = 63, .occupied = 54},
      {.name = "drain 3 of 60 brokers", .brokers = 60, .occupied = 60, .drained = {0, 1, 2}},
  };
  for (const auto& scenario : scenarios)
    topickeeper::testing::measure(scenario, argc > 1 ? std::stoul(argv[1]) : 1);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}

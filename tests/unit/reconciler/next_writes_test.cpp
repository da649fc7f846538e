#include "reconciler/reassignment/next_writes.h"

#include <functional>

#include <gmock/gmock.h>

#include "cluster/store/throttles.h"
#include "tests/unit/support/builders.h"

namespace topickeeper::testing {
namespace {

constexpr int64_t recorded_rate = 1000;

// One job that moves both partitions of "t" off broker 1, with everything ready for them to start.
struct RunnerScene {
  RunnerScene() {
    State& cluster = state.cluster = cluster_in_racks("abcd");
    cluster.capabilities.cancels_moves = true;
    add_topic(cluster, "t", {{1}, {1}});
    cluster.health["t"] = {{1, {1}}, {1, {1}}};
    jobs.emplace_back(Reassign{"t", {"id-of-t"}, {{0, {1}, {2}}, {1, {1}, {3}}}}, recorded_rate,
                      "us");
    job().phase = JobPhase::moving;
    job().refreshed = job().is_current = true;
    job().stored = cluster.store_entries["moves/t"] = encode(job().entry);
    for (BrokerId id = 1; id <= 3; ++id) {
      cluster.configs[broker_key(id)] = ConfigMap();
      store(*throttle_broker(id, recorded_rate, ExistingRate::replace, cluster));
      state.brokers[id].rate = recorded_rate;
    }
  }

  ReassignmentJob& job() { return jobs.front(); }
  TopicState& topic() { return state.cluster.topics.at("t"); }

  void store(const ThrottleWrites& writes) {
    State& cluster = state.cluster;
    cluster.store_entries[writes.store_entry->resource.name] = *writes.store_entry->to;
    const ResourceKey& resource = writes.config->resource;
    ConfigMap& config = resource == topic_key("t") ? topic().config : *cluster.configs[resource];
    config = with_changes(config, writes.config->changes);
  }

  void start_first() {
    const Move& move = job().partitions[0].move;
    job().partitions[0].phase = MovePhase::running;
    topic().moving[0] = move.to;
    store(*throttle_topic("t", {move}, job().entry.moves, state.cluster));
  }

  void finish(JobPhase phase) {
    job().phase = phase;
    topic().assignment = {{2}, {3}};
    for (PartitionMove& partition : job().partitions) partition.phase = MovePhase::moved;
  }

  // Another run's move from broker 1 to 4.
  void add_other(MoveEntry entry) {
    entry.moves = {{0, {1}, {4}}};
    state.others.push_back({.topic = "other", .entry = std::move(entry), .runner_alive = true});
  }

  std::vector<ReassignmentJob> jobs;
  RunnerState state;
  std::optional<MoveLimits> limits = MoveLimits();
};

std::string outline_of(const Write& write) {
  if (const auto* put = std::get_if<PutStoreEntry>(&write))
    return (put->to ? "put " : "remove ") + put->resource.name;
  if (const auto* alter = std::get_if<AlterConfig>(&write))
    return "list " + alter->changes.front().to.value_or("nothing");
  const auto* reassign = std::get_if<Reassign>(&write);
  if (!reassign) return std::holds_alternative<CancelMoves>(write) ? "cancel" : "elect";
  std::string text = "move";
  for (const Move& move : reassign->moves)
    text += fmt::format(" {}:{}", move.partition, to_string(move.to));
  return text;
}

std::string outline_of(const RunnerScene& scene) {
  constexpr std::array phases = {"recording", "moving",      "unthrottling",
                                 "electing",  "unrecording", "ended"};
  const NextWrites next = next_writes(scene.jobs, scene.state, scene.limits);
  std::vector<std::string> parts(next.to_refresh.size(), "read again");
  for (const BrokerWrites& one : next.brokers) {
    parts.push_back(fmt::format("broker {} to {}", one.broker,
                                one.rate ? std::to_string(*one.rate) : "its own"));
  }
  for (const auto& [job, writes, then] : next.jobs) {
    if (!writes) parts.push_back(writes.error().message);
    for (const Write& write : writes.value_or(std::vector<Write>()))
      parts.push_back(outline_of(write));
    if (then != scene.jobs[job].phase)
      parts.push_back(fmt::format("then {}", phases.at(static_cast<size_t>(then))));
  }
  return join(parts, "; ");
}

TEST(NextWrites, EachPhaseByTable) {
  using enum JobPhase;
  struct Case {
    const char* name;
    std::function<void(RunnerScene&)> prepare;
    const char* expected;
  };
  const std::vector<Case> cases = {
      {"a new job is recorded first",
       [](RunnerScene& s) {
         s.job().phase = recording;
         s.state.cluster.store_entries.erase("moves/t");
       },
       "put moves/t; then moving"},
      {"an entry that appeared since the plan is not replaced",
       [](RunnerScene& s) {
         s.job().phase = recording;
         s.state.cluster.store_entries["moves/t"] = "{}";
       },
       "another run has begun to move it since the plan"},
      {"an entry whose runner has come back since the plan is not taken over",
       [](RunnerScene& s) {
         s.job().phase = recording;
         s.job().action.resumed = true;
         s.job().action.previous = s.job().stored;
         s.state.others.push_back({.topic = "t", .entry = MoveEntry(), .runner_alive = true});
       },
       "another run has resumed, changed or cancelled its move since the plan"},
      {"after a lapse the entry is written again before any move starts",
       [](RunnerScene& s) { s.job().lapsed_at = 1; }, "put moves/t"},
      {"a rate is written again for a job that has come to rely on it",
       [](RunnerScene& s) { s.state.brokers[3].must_rewrite = true; }, "broker 3 to 1000"},
      {"a list keeps another run's move that a lagging read does not show",
       [](RunnerScene& s) {
         const Move theirs{2, {1}, {4}};
         s.topic().assignment.push_back({1});
         s.store(*throttle_topic("t", {theirs}, {theirs}, s.state.cluster));
         s.topic().config.clear();
         const MoveEntry entry{.moves = {theirs}, .throttle = recorded_rate};
         s.state.others.push_back({.topic = "t", .slot = 1, .entry = entry, .runner_alive = true});
       },
       "put throttles/topic.t; list 0:2,1:3,2:4; move 0:[2] 1:[3]"},
      {"moves are listed as throttled before they start", [](RunnerScene&) {},
       "put throttles/topic.t; list 0:2,1:3; move 0:[2] 1:[3]"},
      {"no move starts before its brokers have their rate",
       [](RunnerScene& s) { s.state.brokers.erase(3); }, "broker 3 to 1000"},
      {"a rate that another run has restored is set again",
       [](RunnerScene& s) { s.state.cluster.store_entries.erase("throttles/broker.2"); },
       "broker 2 to 1000"},
      {"a rate that an operator has set by hand stays",
       [](RunnerScene& s) {
         s.limits.reset();
         (*s.state.cluster.configs[broker_key(2)])["leader.replication.throttled.rate"] = "5";
       },
       ""},
      {"a shared broker gets the lower rate", [](RunnerScene& s) { s.add_other({.throttle = 7}); },
       "broker 1 to 7"},
      {"an unlimited move is not listed", [](RunnerScene& s) { s.job().entry.throttle = 0; },
       "move 0:[2] 1:[3]"},
      {"a topic is read just before its moves start",
       [](RunnerScene& s) { s.job().is_current = false; }, "read again"},
      {"a job that is being written is left alone", [](RunnerScene& s) { s.job().writing = true; },
       ""},
      {"a move joins those that are running", [](RunnerScene& s) { s.start_first(); },
       "put throttles/topic.t; list 0:2,1:3; move 1:[3]"},
      {"over ZooKeeper it waits for them",
       [](RunnerScene& s) {
         s.start_first();
         s.state.cluster.capabilities.cancels_moves = false;
       },
       ""},
      {"over ZooKeeper another run's drain goes first",
       [](RunnerScene& s) {
         s.add_other({.throttle = recorded_rate, .drained = {1}});
         s.state.cluster.capabilities.cancels_moves = false;
       },
       ""},
      {"a full window starts nothing",
       [](RunnerScene& s) {
         s.start_first();
         s.limits = {.partitions = 1};
       },
       ""},
      {"a finished move leaves the list as the next one enters it",
       [](RunnerScene& s) {
         s.start_first();
         s.job().partitions[0].phase = MovePhase::moved;
       },
       "put throttles/topic.t; list 1:3; move 1:[3]"},
      {"a cancelled move is cancelled in Kafka",
       [](RunnerScene& s) {
         s.start_first();
         s.job().entry.cancelled = {{0, {1}, {2}}};
       },
       "cancel"},
      {"and then gets its recorded order back",
       [](RunnerScene& s) {
         s.topic().assignment[0] = {3, 1};
         s.job().entry.cancelled = {{0, {1, 3}, {2, 3}}};
       },
       "move 0:[1, 3]"},
      {"with every move finished it clears up", [](RunnerScene& s) { s.finish(moving); },
       "then unthrottling"},
      {"throttles are restored before anything else",
       [](RunnerScene& s) {
         s.start_first();
         s.finish(unthrottling);
         s.add_other({.throttle = recorded_rate});
       },
       "broker 2 to its own; broker 3 to its own; put throttles/topic.t; list nothing; remove "
       "throttles/topic.t"},
      {"a job that stopped keeps the throttles and the entry of a running move",
       [](RunnerScene& s) {
         s.start_first();
         s.job().stop("stalled");
         s.state.cluster.store_entries.erase("throttles/broker.3");
       },
       "then ended"},
      {"preferred leaders are elected", [](RunnerScene& s) { s.finish(electing); },
       "elect; then unrecording"},
      {"the entry goes last", [](RunnerScene& s) { s.finish(unrecording); },
       "remove moves/t; then ended"},
  };
  for (const auto& [name, prepare, expected] : cases) {
    RunnerScene scene;
    prepare(scene);
    EXPECT_EQ(outline_of(scene), expected) << name;
  }
}

TEST(ReassignmentJob, ReplicasThatAreListedButNotInSyncHaveNotMoved) {
  RunnerScene scene;
  State& lagging = scene.state.cluster;
  lagging.capabilities.reads_lag = true;
  scene.topic().assignment[0] = {2};
  scene.job().refresh(lagging, {}, Duration(1));
  EXPECT_EQ(scene.job().partitions[0].phase, MovePhase::running);
  lagging.health["t"][0] = {2, {2}};
  scene.job().refresh(lagging, {}, Duration(1));
  EXPECT_EQ(scene.job().partitions[0].phase, MovePhase::moved);
}

TEST(ReassignmentJob, AMoveThatAnotherToolCancelledIsNotStartedAgain) {
  RunnerScene scene;
  scene.start_first();
  scene.topic().moving.clear();
  scene.job().refresh(scene.state.cluster, {}, Duration(1));
  EXPECT_EQ(scene.job().partitions[0].phase, MovePhase::failed);
  EXPECT_EQ(outline_of(scene), "put throttles/topic.t; list 1:3; move 1:[3]");
}

// A job for each move, named by its letter.
struct WindowMove {
  BrokerId from = 0;
  BrokerId to = 0;
  int64_t bytes = 1;
  MovePhase phase = MovePhase::waiting;
};

std::string picked_among(const std::vector<WindowMove>& moves, MoveLimits limits,
                         const std::set<BrokerId>& drained) {
  std::vector<ReassignmentJob> jobs;
  for (const auto& [from, to, bytes, phase] : moves) {
    ReassignmentJob& job =
        jobs.emplace_back(Reassign{.moves = {{0, {from}, {to}}}, .drained = drained}, 0, "us");
    job.phase = JobPhase::moving;
    job.partitions[0].bytes = bytes;
    job.partitions[0].phase = phase;
    job.partitions[0].inherited = phase == MovePhase::running;
  }
  std::string letters;
  char letter = 'a';
  for (const std::vector<Move>& picked : fill_window(jobs, limits)) {
    letters.append(picked.size(), letter++);
  }
  return letters;
}

TEST(FillWindow, PicksByTable) {
  constexpr MovePhase running = MovePhase::running;
  struct Case {
    const char* name;
    std::vector<WindowMove> moves;
    MoveLimits limits;
    const char* expected;
    std::set<BrokerId> drained{};
  };
  const std::vector<Case> cases = {
      {"the largest goes first", {{1, 2, 5}, {1, 2, 9}, {1, 2, 7}}, {.partitions = 1}, "b"},
      {"the busiest broker goes before the largest partition",
       {{1, 2, 9}, {3, 4, 6}, {5, 4, 5}},
       {.partitions = 1},
       "b"},
      {"an idle broker gets a copy before a busy one gets a second",
       {{1, 2, 9}, {1, 2, 8}, {3, 4, 1}},
       {.partitions = 2},
       "ac"},
      {"a broker's limit counts both directions",
       {{1, 2, 1, running}, {2, 3}, {4, 5}},
       {.per_broker = 1},
       "c"},
      {"running copies fill the window", {{1, 2, 1, running}, {3, 4}}, {.partitions = 1}, ""},
      {"a finished copy frees its slot",
       {{1, 2, 1, MovePhase::moved}, {3, 4}},
       {.partitions = 1},
       "b"},
      {"a drain goes first", {{1, 2, 9}, {3, 4, 1}}, {.partitions = 1}, "b", {3}},
      {"a drain does not wait for an earlier run's copies",
       {{1, 2, 9, running}, {3, 4}, {3, 4}, {5, 6}},
       {.partitions = 1},
       "b",
       {3}},
      {"a window of zero starts nothing", {{1, 2}}, {.partitions = 0, .per_broker = 0}, ""},
  };
  for (const auto& [name, moves, limits, expected, drained] : cases)
    EXPECT_EQ(picked_among(moves, limits, drained), expected) << name;
}

}  // namespace
}  // namespace topickeeper::testing

#pragma once

#include <set>

#include "reconciler/source/source.h"
#include "tests/simulation/coverage.h"
#include "tests/simulation/history.h"
#include "tests/simulation/move_history.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {

inline constexpr Duration round_length(250);
inline constexpr Duration longest_read_lag(1000);  // on the Admin API

// The inputs of one run. The same schedule always gives the same run.
struct Schedule {
  unsigned seed = 0;
  BackendKind backend_kind{};
  // The only fault of a run in a crash sweep: 2n is just before write n, and 2n + 1 just after it.
  std::optional<int> crash_point{};
  bool traced = false;
};

// The first three are an owner's, and the rest are an operator's.
enum class Command {
  apply,
  apply_without_waiting,
  run,
  cancel_by_file,
  cancel_recorded,
  change_rate,
  resume
};

// What the invariant checks need to know about one topickeeper process.
struct ProcessInfo {
  int id = 0;
  Command command{};
  std::shared_ptr<const Revision> revision{};  // the newest that it knows
  Instant started{};

  // For a daemon: the last time that its revision declared each resource.
  std::optional<std::map<ResourceKey, Instant>> unwanted_since{};
  std::set<std::string> awaiting_override{};  // topics that it saw awaiting their own retention
  bool gives_rate = false;                    // with --throttle
  bool lacked_defaults = false;               // in the current step
  int64_t step_sequence = 0;  // the value of `Simulation::sequence` when the step began

  std::string runner_id() const { return fmt::format("process{}", id); }
  bool edits_entries() const { return command > Command::run && command != Command::resume; }
};

// What concurrent writers have done to a resource's throttles.
struct ThrottleHistory {
  ConfigMap foreign{};  // the values that they last set, which must remain in the end
  Instant foreign_change{};

  bool raced = false;  // we wrote before their change was certain to be visible
};

// The state that every part of one run shares: the cluster, the clock and the random numbers.
struct Simulation {
  Simulation(const Schedule& planned, Coverage& counts);

  const Schedule schedule;
  Coverage& coverage;
  SeededRandom rng;
  FakeCluster cluster;
  History history;
  MoveHistory moves;
  std::shared_ptr<const Revision> head;         // in git
  std::shared_ptr<const Revision> second_head;  // in the second owner's repository

  Instant now = Instant() + std::chrono::hours(1);
  Instant propagated_until = now;  // every broker has seen all changes up to this time
  int64_t sequence = 0;            // orders events within one instant
  int crash_points_passed = 0;
  bool freezing = false;  // the running process is to freeze after this step
  ByName<int> leaders;    // by owner: the daemon that the election has chosen, if any
  // How many times rarer than usual each fault is in this run; 0 for never.
  std::array<int, fault_names.size()> rarity{};

  // Kept for the invariant checks.
  Instant last_foreign_change{};
  int64_t concurrent_write_sequence = 0;                      // of the latest one
  std::map<std::string, std::pair<Instant, Instant>> pauses;  // by glob, from when until when
  Instant paused_until{};
  std::set<ResourceKey> claimed_entities;
  std::set<ResourceKey> spent_waivers;
  std::set<std::string> waived_moves;  // topics that had a waiver when a move was stored
  std::set<std::string> claimed;       // topic ids
  ByName<int64_t> filled_at;           // by topic id: `sequence` at its first record
  ByName<int64_t> consumed_since;      // by topic id
  ByName<ThrottleHistory> throttles;   // by topic id or broker id

  bool is_admin() const { return schedule.backend_kind == BackendKind::admin; }
  int64_t wall_clock() const {
    return std::chrono::duration_cast<Duration>(now.time_since_epoch()).count();
  }
  Duration lag() const { return is_admin() ? longest_read_lag : Duration(0); }

  // Decides whether to inject a fault whose usual chance is 1 in `odds`.
  bool should_inject(Fault fault, int odds) {
    const int rare = rarity.at(static_cast<size_t>(fault));
    return rare != 0 && rng.one_in(odds * rare);
  }

  void count_fault(Fault fault) {
    ++coverage.faults[name_of(fault)];
    trace("fault: {}", name_of(fault));
  }

  bool maybe_inject(Fault fault, int odds) {
    const bool injected = should_inject(fault, odds);
    if (injected) count_fault(fault);
    return injected;
  }

  // How long a broker keeps a topic's records, by Kafka's order of precedence.
  int64_t retention(const ConfigMap& overrides, BrokerId broker) const {
    return retention(overrides, broker, cluster.broker_configs);
  }
  int64_t retention(const ConfigMap& overrides, BrokerId broker,
                    const ByName<ConfigMap>& dynamic) const;

  // Stores the write without any check. `who` is for the trace.
  void store(const Write& write, std::string_view who);

  // Null for a topic that does not exist.
  ThrottleHistory* throttle_history(const ResourceKey& resource);

  template <typename... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) const {
    if (schedule.traced) print_trace(fmt::format(format, std::forward<Args>(args)...));
  }
  void trace_cluster() const;

 private:
  void print_trace(const std::string& line) const;
};

}  // namespace topickeeper::testing

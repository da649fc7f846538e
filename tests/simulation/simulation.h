#pragma once

#include <set>

#include "reconciler/source/source.h"
#include "tests/simulation/coverage.h"
#include "tests/simulation/history.h"
#include "tests/unit/support/seeded_random.h"

namespace topickeeper::testing {

inline constexpr Duration round_length(250);
inline constexpr Duration longest_read_lag(1000);  // on the Admin API

// With the code, this decides all that happens in one run.
struct Schedule {
  unsigned seed = 0;
  BackendKind backend_kind{};
  // In a sweep, the only fault: 2n is just before the nth write, and 2n + 1 just after it.
  std::optional<int> crash_point{};
  bool traced = false;
};

// One topickeeper process, as far as verdicts depend on it.
struct Author {
  int id = 0;
  std::shared_ptr<const Revision> revision{};  // the newest that it knows
  Instant started{};

  // For a daemon: since when it has known no revision that wants each resource.
  std::optional<std::map<ResourceKey, Instant>> unwanted_since{};
  std::set<std::string> overriding{};  // topics that it saw awaiting their own retention
  bool by_hand = false;                // a command that a pause does not stop
  bool lacked_defaults = false;        // in its present step
  int64_t step_moment = 0;             // when its present step began
};

// What has happened to a resource's throttles, other than through the cluster's state.
struct ThrottleLedger {
  ConfigMap foreign{};  // what others last made of them, and so what must be there in the end
  Instant foreign_change{};

  bool outpaced = false;  // we wrote them before reads were sure to show a foreign change
};

// The cluster, the clock and the dice that every part of one run shares.
struct World {
  World(const Schedule& planned, Tally& counts);

  const Schedule schedule;
  Tally& tally;
  SeededRandom rng;
  FakeCluster cluster;
  History history;
  std::shared_ptr<const Revision> head;  // in git

  Instant now = Instant() + std::chrono::hours(1);
  Instant agreed = now;  // every broker has heard of all that happened until then
  int64_t moment = 0;    // orders events within one instant
  int crash_points_passed = 0;
  bool freezing = false;  // the process at work is to stop dead after this step
  int leader = 0;         // the daemon that the election has chosen, if any
  // How many times rarer than usual each fault is in this run; 0 for never.
  std::array<int, fault_names.size()> rarity{};

  // Kept for the verdicts.
  Instant last_foreign_change{};
  int64_t rival_moment = 0;                                   // of the latest change by a rival
  std::map<std::string, std::pair<Instant, Instant>> pauses;  // by glob, from when until when
  Instant paused_until{};
  std::set<ResourceKey> claimed_entities;
  std::set<ResourceKey> spent_consent;
  std::set<std::string> consented_moves;  // topics whose entry had a line when a move was recorded
  std::set<std::string> claimed;          // topic ids
  ByName<int64_t> filled_at;              // by topic id, the moment of its first record
  ByName<int64_t> consumed_since;         // by topic id
  ByName<ThrottleLedger> throttles;       // by topic id or broker id

  bool is_admin() const { return schedule.backend_kind == BackendKind::admin; }
  Duration lag() const { return is_admin() ? longest_read_lag : Duration(0); }

  // Throws the dice for a fault that usually comes once in `odds` chances.
  bool suffers(Fault fault, int odds) {
    const int rare = rarity.at(static_cast<size_t>(fault));
    return rare != 0 && rng.one_in(odds * rare);
  }

  void count(Fault fault) {
    ++tally.faults[name_of(fault)];
    trace("fault: {}", name_of(fault));
  }

  bool strikes(Fault fault, int odds) {
    const bool struck = suffers(fault, odds);
    if (struck) count(fault);
    return struck;
  }

  // How long a broker keeps a topic's records, by Kafka's order of precedence.
  int64_t retention(const ConfigMap& overrides, BrokerId broker) const {
    return retention(overrides, broker, cluster.broker_configs);
  }
  int64_t retention(const ConfigMap& overrides, BrokerId broker,
                    const ByName<ConfigMap>& dynamic) const;

  // Makes the write happen, whoever it is from.
  void store(const Write& write, std::string_view who);

  // Null for a topic that does not exist.
  ThrottleLedger* ledger_of(const ResourceKey& resource);

  template <typename... Args>
  void trace(fmt::format_string<Args...> format, Args&&... args) const {
    if (schedule.traced) print_trace(fmt::format(format, std::forward<Args>(args)...));
  }
  void trace_cluster() const;

 private:
  void print_trace(const std::string& line) const;
};

}  // namespace topickeeper::testing

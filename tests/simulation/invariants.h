#pragma once

#include "tests/simulation/simulation.h"

// The invariants. They are checked against the cluster's history, without the product's own rules,
// expectations or observations, so that a bug in those cannot hide itself.
namespace topickeeper::testing {

namespace invariant {
inline constexpr std::string_view no_loss = "no-loss";
inline constexpr std::string_view internal_untouched = "internal-untouched";
inline constexpr std::string_view no_blind_overwrite = "no-blind-overwrite";
inline constexpr std::string_view no_throttle_left = "no-throttle-left";
inline constexpr std::string_view no_false_success = "no-false-success";
inline constexpr std::string_view rate_holds = "rate-holds";
inline constexpr std::string_view owner_holds = "owner-holds";
inline constexpr std::string_view cancel_holds = "cancel-holds";
inline constexpr std::string_view pause_holds = "pause-holds";
inline constexpr std::string_view delete_waits = "delete-waits";
inline constexpr std::string_view converges = "converges";
}  // namespace invariant

struct InvariantViolation {
  std::string_view invariant;
  std::string detail;
};

template <typename... Args>
[[noreturn]] void fail_invariant(std::string_view invariant, fmt::format_string<Args...> format,
                                 Args&&... args) {
  throw InvariantViolation{invariant, fmt::format(format, std::forward<Args>(args)...)};
}

// Call this just before Kafka stores the write.
void check_write(Simulation& sim, const ProcessInfo& process, const Write& write);

// The part of `check_write` that is about moves, their entries and their throttles.
void check_move_write(Simulation& sim, const ProcessInfo& process, const Write& write);

// Call this when an operator's command reports that an entry's moves have their new rate.
void check_new_rate(Simulation& sim, const ProcessInfo& process, const Reassign& follow_up);

// Call this when a process reports the outcome of an action that it planned at `planned` or later.
void check_outcome(Simulation& sim, const Action& action, const Outcome& outcome, Instant planned);

// Whether to overlook a difference that a safety rule would refuse to correct.
enum class Overlook { none, refusals };

// One way in which the cluster differs from the revision, if it does.
std::optional<std::string> difference(const Simulation& sim, const Revision& revision,
                                      Overlook overlook);

// Call this once the faults have stopped and topickeeper has nothing left to do.
void check_final_state(Simulation& sim);

// Restores each retention that was lowered with a manifest's waiver, as an operator might in an
// emergency. Returns whether there was any.
bool raise_retention_in_emergency(Simulation& sim);

bool is_recorded_for(const Simulation& sim, const ResourceKey& resource, const std::string& owner);

inline bool is_throttle_key(std::string_view key) {
  return key.find(".replication.throttled.") != std::string_view::npos;
}

// Whether these overrides would shorten retention on any broker that holds the topic.
inline bool shortens_retention(const Simulation& sim, const TopicState& topic,
                               const ConfigMap& after) {
  return std::ranges::any_of(topic.assignment, [&](const Replicas& replicas) {
    return std::ranges::any_of(replicas, [&](BrokerId id) {
      return sim.retention(after, id) < sim.retention(topic.config, id);
    });
  });
}

// The topics that declare their own retention but still inherit one.
inline std::set<std::string> awaiting_own_retention(const Desired& desired, const State& state) {
  std::set<std::string> names;
  for (const TopicSpec& spec : desired.topics) {
    const TopicState* live = find_in(state.topics, spec.name);
    if (spec.presence == Presence::present && spec.config.values.contains("retention.ms") && live &&
        !live->config.contains("retention.ms"))
      names.insert(spec.name);
  }
  return names;
}

// Whether some broker's default retention falls if `resource` goes from one config to the other.
inline bool lowers_default(const Simulation& sim, const ResourceKey& resource,
                           const ConfigMap& from, const ConfigMap& to) {
  ByName<ConfigMap> before = sim.cluster.broker_configs;
  ByName<ConfigMap> after = before;
  before[resource.name] = from;
  after[resource.name] = to;
  return std::ranges::any_of(sim.cluster.static_configs, [&](const auto& broker) {
    return sim.retention({}, broker.first, after) < sim.retention({}, broker.first, before);
  });
}

}  // namespace topickeeper::testing

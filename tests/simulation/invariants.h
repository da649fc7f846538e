#pragma once

#include "tests/simulation/simulation.h"

// What must always be true. Each verdict rests on the cluster's own history, and calls none of the
// product's rules, expectations or observations.
namespace topickeeper::testing {

namespace invariant {
inline constexpr std::string_view no_loss = "no-loss";
inline constexpr std::string_view internal_untouched = "internal-untouched";
inline constexpr std::string_view no_blind_overwrite = "no-blind-overwrite";
inline constexpr std::string_view no_throttle_left = "no-throttle-left";
inline constexpr std::string_view no_false_success = "no-false-success";
inline constexpr std::string_view cancel_holds = "cancel-holds";
inline constexpr std::string_view pause_holds = "pause-holds";
inline constexpr std::string_view delete_waits = "delete-waits";
inline constexpr std::string_view converges = "converges";
}  // namespace invariant

struct Violation {
  std::string_view invariant;
  std::string detail;
};

template <typename... Args>
[[noreturn]] void violate(std::string_view invariant, fmt::format_string<Args...> format,
                          Args&&... args) {
  throw Violation{invariant, fmt::format(format, std::forward<Args>(args)...)};
}

// Just before Kafka stores it.
void judge_write(World& world, const Author& author, const Write& write);

// Just after a process has said what became of an action that it planned at `planned` or later.
void judge_outcome(World& world, const Action& action, const Outcome& outcome, Instant planned);

enum class Excuses { none, refusals };

// One way in which the cluster differs from the revision, if it does.
std::optional<std::string> difference(const World& world, const Revision& revision,
                                      Excuses excuses);

// Once the faults have stopped and topickeeper has come to rest.
void judge_the_end(World& world);

// Puts back each value that an entry's consent gave up. Returns whether there was any.
bool raise_retention_in_emergency(World& world);

bool is_recorded_for(const World& world, const ResourceKey& resource, const std::string& owner);

inline bool is_throttle_key(std::string_view key) {
  return key.find(".replication.throttled.") != std::string_view::npos;
}

// Whether a broker that holds the topic keeps its records less long with these overrides.
inline bool shortens_retention(const World& world, const TopicState& topic,
                               const ConfigMap& after) {
  return std::ranges::any_of(topic.assignment, [&](const Replicas& replicas) {
    return std::ranges::any_of(replicas, [&](BrokerId id) {
      return world.retention(after, id) < world.retention(topic.config, id);
    });
  });
}

// The topics that declare a retention and inherit one so far.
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
inline bool lowers_default(const World& world, const ResourceKey& resource, const ConfigMap& from,
                           const ConfigMap& to) {
  ByName<ConfigMap> before = world.cluster.broker_configs;
  ByName<ConfigMap> after = before;
  before[resource.name] = from;
  after[resource.name] = to;
  return std::ranges::any_of(world.cluster.static_configs, [&](const auto& broker) {
    return world.retention({}, broker.first, after) < world.retention({}, broker.first, before);
  });
}

}  // namespace topickeeper::testing

#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/discarding.h"
#include "cluster/state.h"
#include "cluster/writes.h"

// Finds the changes that may make Kafka discard records. The planner checks a whole plan, and the
// executor checks each write again with the brokers' current defaults.
namespace topickeeper {

struct DetectedLoss {
  DataLoss loss{};
  std::string consequence{};
  std::vector<BrokerId> brokers{};  // the brokers affected; empty if all that were checked are
};

// The losses from changing a topic's overrides, on the brokers that hold the topic. For an unknown
// value, the worst case is assumed.
std::vector<DetectedLoss> losses_of_topic_change(std::span<const ConfigChange> changes,
                                                 const EffectiveConfig& before,
                                                 const EffectiveConfig& after,
                                                 std::span<const BrokerId> brokers);

// The losses from changing the config of one broker, or the cluster default, for any topic that
// inherits from it. `after` includes these changes and any others that are made with them.
std::vector<DetectedLoss> losses_of_default_change(const ResourceKey& resource,
                                                   std::span<const ConfigChange> changes,
                                                   const BrokerDefaults& before,
                                                   const BrokerDefaults& after);

struct MoveLosses {
  std::vector<DetectedLoss> found{};  // a destination is known to keep fewer records
  bool unknown = false;               // some destination could not be compared
};

MoveLosses losses_of_moves(std::span<const Move> moves, const EffectiveConfig& config);

// Whether the brokers' defaults must be read before the write, because `unaccepted_loss` could find
// a loss.
bool relies_on_defaults(const Write& write);

// Returns the first loss from the write that the user has not consented to.
// Precondition: `fresh` holds the write's resource and the brokers' defaults.
std::optional<DetectedLoss> unaccepted_loss(const Write& write, const State& fresh);

// For example "retention.ms would now go from 7d to 1h, ...".
std::string describe_unaccepted(const DataLoss& loss);

bool is_accepted(const DataLoss& loss, std::span<const DataLoss> accepted);

}  // namespace topickeeper

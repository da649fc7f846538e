#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/config/discarding.h"
#include "cluster/state.h"
#include "cluster/writes.h"

// Which records a change puts at risk. The planner asks this of a plan, and the executor asks it
// again of each write, with the defaults as they are by then.
namespace topickeeper {

struct DetectedLoss {
  DataLoss loss{};
  std::string consequence{};
  std::vector<BrokerId> brokers{};  // on which it happens; empty for all that were looked at
};

// Of `changes` to a topic's overrides, on the brokers that hold it. Unknown counts as the worst.
std::vector<DetectedLoss> losses_of_topic_change(std::span<const ConfigChange> changes,
                                                 const EffectiveConfig& before,
                                                 const EffectiveConfig& after,
                                                 std::span<const BrokerId> brokers);

// Of `changes` to the config of one broker or of all, for any topic that inherits from there.
// `after` holds these changes, and any others that are made with them.
std::vector<DetectedLoss> losses_of_default_change(const ResourceKey& resource,
                                                   std::span<const ConfigChange> changes,
                                                   const BrokerDefaults& before,
                                                   const BrokerDefaults& after);

struct MoveLosses {
  std::vector<DetectedLoss> found{};  // where a destination is known to keep less
  bool unknown = false;               // some destination could not be compared
};

MoveLosses losses_of_moves(std::span<const Move> moves, const EffectiveConfig& config);

// Whether `unaccepted_loss` could find anything, so that the defaults are worth reading.
bool relies_on_defaults(const Write& write);

// The first loss of the write, in `fresh`, that nobody consented to.
// Precondition: `fresh` holds the write's resource and the defaults.
std::optional<DetectedLoss> unaccepted_loss(const Write& write, const State& fresh);

// "retention.ms would now go from 7d to 1h, ...".
std::string describe_unaccepted(const DataLoss& loss);

bool is_accepted(const DataLoss& loss, std::span<const DataLoss> accepted);

}  // namespace topickeeper

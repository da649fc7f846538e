#pragma once

#include <optional>
#include <vector>

#include "cluster/records.h"
#include "cluster/state.h"

// Kafka never clears a throttle, so each one that we set is recorded first, with what it replaced.
namespace topickeeper {

// A change to one resource's throttles and to its record. To set, write the record first; to
// restore, write it last. Either may be missing because there is nothing to do.
struct ThrottleWrites {
  std::optional<AlterConfig> config{};
  std::optional<PutRecord> record{};
};

// `state` must cover the resource and its throttle record.
Result<ThrottleWrites> throttle_topic(const std::string& topic, const std::vector<Move>& moves,
                                      const State& state);
// With `keep_found`, a rate that someone else has set stays as it is.
Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second, bool keep_found,
                                       const State& state);

// Puts back what was found. A value that someone has changed since is theirs, and stays.
Result<ThrottleWrites> restore_throttles(const ResourceKey& resource, const State& state);

// The topics and brokers that have a throttle record in `state`.
std::vector<ResourceKey> throttled_resources(const State& state);

}  // namespace topickeeper

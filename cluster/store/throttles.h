#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/store/entries.h"

// Kafka never clears a throttle. So before we set one, we save it in a store entry together with
// the value that it replaces. A later run can then restore that value if this run dies.
//
// To set a throttle:
//   1. Write the entry.
//   2. Set the throttle, only while the entry is unchanged.
// To restore it:
//   1. Write a random token into the entry.
//   2. Put back the original value, only while the entry holds that token.
//   3. Remove the entry.
//
// If two runs work on one throttle, only the one that wrote the entry last can continue. So no run
// sets a throttle while another is removing its entry.
namespace topickeeper {

// The writes that change one resource's throttles, in order. A step with nothing to do is unset.
struct ThrottleWrites {
  std::optional<PutStoreEntry> store_entry{};
  std::optional<AlterConfig> config{};
  std::optional<PutStoreEntry> removal{};

  std::vector<Write> in_order() const;
};

// The changes that restore a throttle, as they appear in a plan.
struct ThrottleRestore {
  std::optional<AlterConfig> config{};
  std::optional<PutStoreEntry> store_entry{};
};

// Precondition for the next three functions: `state` holds the resource and its throttle entry.
Result<ThrottleWrites> throttle_topic(const std::string& topic, const std::vector<Move>& moves,
                                      const State& state);

// What to do with a throttle rate that someone else has set on the broker.
enum class ExistingRate { replace, keep };

Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second,
                                       ExistingRate existing, const State& state);

// Restores the original values. A value that someone else has changed in the meantime is left
// alone.
Result<ThrottleRestore> restore_throttles(const ResourceKey& resource, const State& state);

// Turns the planned changes into the three steps above. Each call picks a new random token.
ThrottleWrites writes_to_restore(const ThrottleRestore& restore);

// The topics and brokers that have a throttle entry in `state`.
std::vector<ResourceKey> throttled_resources(const State& state);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <vector>

#include "cluster/state.h"
#include "cluster/store/entries.h"

// Kafka never clears a throttle, so each one that we set is recorded first, with what it replaced.
//
//   to set:      write the record;  set the throttle while the record is as written
//   to restore:  mark the record;   put back what was found while it is so marked;  remove it
//
// Of two runs that work on one throttle, only the one that wrote the record last can go on. So none
// sets a throttle whose record another is removing.
namespace topickeeper {

// A change to one resource's throttles, in order. A step with nothing to do is missing.
struct ThrottleWrites {
  std::optional<PutStoreEntry> store_entry{};
  std::optional<AlterConfig> config{};
  std::optional<PutStoreEntry> removal{};

  std::vector<Write> in_order() const;
};

// What restoring changes, as a plan states it.
struct ThrottleRestore {
  std::optional<AlterConfig> config{};
  std::optional<PutStoreEntry> store_entry{};
};

// `state` must cover the resource and its throttle record.
Result<ThrottleWrites> throttle_topic(const std::string& topic, const std::vector<Move>& moves,
                                      const State& state);
// With `keep_found`, a rate that someone else has set stays as it is.
Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second, bool keep_found,
                                       const State& state);

// Puts back what was found. A value that someone has changed since is theirs, and stays.
Result<ThrottleRestore> restore_throttles(const ResourceKey& resource, const State& state);

// Each call picks a new mark at random.
ThrottleWrites writes_to_restore(const ThrottleRestore& restoration);

// The topics and brokers that have a throttle record in `state`.
std::vector<ResourceKey> throttled_resources(const State& state);

}  // namespace topickeeper

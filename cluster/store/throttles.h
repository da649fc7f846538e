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

// Kafka's protocol cannot carry a longer string. Brokers fail on a config that holds one.
inline constexpr size_t max_throttle_list_size = 32767;

// Kafka 2.4 describes a throttle rate as set, but hides its value. It is then read as this.
inline constexpr const char* hidden_rate = "(hidden)";

// The most characters that the move adds to either of its topic's throttle lists.
size_t throttle_list_size(const Move& move);

// Moves may start only on lists that were written for them, because a read may be out of date.
enum class ListWrite { if_changed, always };

// Precondition for the functions up to `restore_throttles`: `state` holds the resource and its
// throttle entry.

// Makes the topic's throttle lists name the replicas of `listed`, besides what others have put
// there. `planned` has the moves that may be listed later, so that one write of the entry serves
// all.
Result<ThrottleWrites> throttle_topic(const std::string& topic, std::vector<Move> listed,
                                      const std::vector<Move>& planned, const State& state,
                                      ListWrite when = ListWrite::if_changed);

// The partitions that any run has put in the topic's lists, or is about to.
std::set<int> listed_partitions(const std::string& topic, const State& state);

bool is_listed_as_throttled(const std::string& topic, const Move& move, const State& state);

// What to do with a throttle rate that someone else has set on the broker. A hidden one is always
// kept, since it could not be restored.
enum class ExistingRate { replace, keep };

bool has_hidden_rate_of_others(BrokerId broker, const State& state);

// It writes even a rate that seems to be set, since another run may be about to restore it.
Result<ThrottleWrites> throttle_broker(BrokerId broker, int64_t bytes_per_second,
                                       ExistingRate existing, const State& state);

// Whether another run has restored or replaced the rate that `throttle_broker` set. A rate that was
// changed by other means, as by an operator in an emergency, does not count.
bool was_rate_undone(BrokerId broker, int64_t bytes_per_second, ExistingRate existing,
                     const State& state);

// Whether some run has set both of the broker's rates to at most this.
bool has_our_rate_within(BrokerId broker, int64_t bytes_per_second, const State& state);

// Restores the original values. A value that someone else has changed in the meantime is left
// alone.
Result<ThrottleRestore> restore_throttles(const ResourceKey& resource, const State& state);

// Turns the planned changes into the three steps above. Each call picks a new random token.
ThrottleWrites writes_to_restore(const ThrottleRestore& restore);

// The topics and brokers that have a throttle entry in `state`.
std::vector<ResourceKey> throttled_resources(const State& state);

}  // namespace topickeeper

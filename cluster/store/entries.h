#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "cluster/writes.h"

// The store holds topickeeper's own state in the cluster, so that no run depends on a local file.
// Each entry is JSON with a format version, under a name of the form "GROUP/ITEM".
namespace topickeeper {

inline constexpr std::string_view owner_entries = "owners/";
inline constexpr std::string_view pause_entries = "pauses/";
inline constexpr std::string_view drain_entries = "drains/";
inline constexpr std::string_view placement_entries = "placements/";
inline constexpr std::string_view entity_owner_entries = "entity-owners/";
inline constexpr std::string_view move_entries = "moves/";
inline constexpr std::string_view heartbeat_entries = "heartbeats/";
inline constexpr std::string_view throttle_entries = "throttles/";
inline constexpr std::string_view consent_entries = "consents/";
inline constexpr std::string_view daemon_entries = "daemons/";
inline constexpr std::string_view lease_entries = "leases/";
inline constexpr std::string_view password_entries = "passwords/";

struct OwnerEntry {
  std::string owner{};
  TopicIdentity identity{};  // empty until the topic has been created
};

struct PauseEntry {
  std::string glob{};
  int64_t until = 0;  // milliseconds since 1970
  std::string reason{};

  bool operator==(const PauseEntry&) const = default;
};

// The brokers that an owner's settings drain.
struct DrainEntry {
  std::string owner{};
  std::set<BrokerId> brokers{};
};

// A topic's planned moves, some of which may have finished. Each `from` is the original assignment.
struct MoveEntry {
  TopicIdentity identity{};
  std::vector<Move> moves{};
  int64_t throttle = 0;  // bytes per second; 0 is unlimited
  std::vector<DataLoss> accepted_losses{};
  // The earliest entries have none of the fields below, and any owner may resume them.
  std::optional<std::string> owner{};
  std::optional<std::string> runner{};  // the id of the heartbeat that says whether it is alive
  std::set<std::string> allowed{};      // the rules that were waived for these moves
  std::set<BrokerId> drained{};         // moves off these brokers go first
  std::vector<Move> cancelled{};        // until Kafka has taken them back
  // When the runner took the entry, or came back to it after its heartbeat had lapsed. It changes
  // the entry, so another run that planned to take over in the meantime finds its plan stale.
  std::optional<int64_t> claimed_at{};
};

// A topic's moves are in slot 0. A drain that cannot wait for them takes the next free slot, whose
// number follows this character in the entry's name.
inline constexpr char move_slot_separator = '+';

// One entry serves all of a runner's moves, so that renewing it takes one write.
struct HeartbeatEntry {
  int64_t until = 0;  // milliseconds since 1970
};

inline constexpr Duration heartbeat_interval = std::chrono::seconds(3);
inline constexpr Duration heartbeat_lifetime = std::chrono::seconds(12);

// The lease of the one daemon that rebalances the cluster.
struct RebalancerEntry {
  std::string runner{};
  int64_t until = 0;  // milliseconds since 1970
};

// The owners that one daemon acts for, or is about to.
struct LeaseEntry {
  std::set<std::string> owners{};
  int64_t until = 0;  // milliseconds since 1970
};

// Which `passwordVersion` a SCRAM user has. It holds nothing that is derived from the password.
struct PasswordEntry {
  std::string password_version{};
};

struct ThrottleValues {
  std::optional<std::string> original{};  // the value before ours
  // Every rate that we have set, or were about to. For a list, the replicas that we may put in it.
  std::vector<std::string> ours{};
};

// The throttle keys that we changed on one topic or broker.
struct ThrottleEntry {
  ResourceKey resource{};
  ByName<ThrottleValues> keys{};
  // Identifies the one attempt that is restoring these throttles. Only it may remove the entry.
  std::optional<std::string> restore_token{};
  // Changes whenever a run begins to rely on the throttle, which stops any other write to it that
  // was planned before.
  std::optional<std::string> set_token{};
  // The partitions that a topic's lists name. A read of the lists may lag, and this does not.
  std::set<int> listed{};
};

ResourceKey owner_entry_key(std::string_view topic);
ResourceKey owner_entry_key(const ResourceKey& resource);
// The resource that an item of `entity_owner_entries` is about.
std::optional<ResourceKey> owned_entity(std::string_view item);
// The name prefix of the entries that mark the resource's consents as used.
std::string consent_entries_of(const ResourceKey& resource);

ResourceKey pause_entry_key(std::string_view glob);
ResourceKey drain_entry_key(std::string_view owner);
// The marker which says that the topic's owner declares its brokers.
ResourceKey placement_entry_key(std::string_view topic);
ResourceKey move_entry_key(std::string_view topic, int slot = 0);
ResourceKey heartbeat_entry_key(std::string_view runner_id);
ResourceKey rebalancer_entry_key();
ResourceKey lease_entry_key(std::string_view runner_id);
ResourceKey password_entry_key(const ResourceKey& user);
ResourceKey throttle_entry_key(const ResourceKey& throttled);

std::string encode(const OwnerEntry& entry);
std::string encode(const PauseEntry& entry);
std::string encode(const DrainEntry& entry);
std::string encode(const MoveEntry& entry);
std::string encode(const HeartbeatEntry& entry);
std::string encode(const RebalancerEntry& entry);
std::string encode(const LeaseEntry& entry);
std::string encode(const PasswordEntry& entry);
std::string encode(const ThrottleEntry& entry);

// The value for an entry that carries no data beyond its name.
std::string marker_entry();

Result<OwnerEntry> decode_owner_entry(std::string_view data);
Result<PauseEntry> decode_pause_entry(std::string_view data);
Result<DrainEntry> decode_drain_entry(std::string_view data);
Result<MoveEntry> decode_move_entry(std::string_view data);
Result<HeartbeatEntry> decode_heartbeat_entry(std::string_view data);
Result<LeaseEntry> decode_lease_entry(std::string_view data);
Result<PasswordEntry> decode_password_entry(std::string_view data);
Result<ThrottleEntry> decode_throttle_entry(std::string_view data);

// These return nothing if the entry is missing or cannot be decoded.
std::optional<RebalancerEntry> rebalancer_lease(const ByName<std::string>& entries);
std::optional<MoveEntry> find_move_entry(const ByName<std::string>& entries,
                                         std::string_view topic);

// The entries of one group, keyed by item.
ByName<std::string_view> entries_in(const ByName<std::string>& entries, std::string_view group);

}  // namespace topickeeper

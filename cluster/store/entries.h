#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cluster/writes.h"

// What topickeeper keeps in the cluster itself, so that no run depends on a local file. A record
// is JSON with a format version, under a name of the form "GROUP/ITEM".
namespace topickeeper {

inline constexpr std::string_view owner_entries = "owners/";
inline constexpr std::string_view pause_entries = "pauses/";
inline constexpr std::string_view entity_owner_entries = "entity-owners/";
inline constexpr std::string_view move_entries = "moves/";
inline constexpr std::string_view throttle_entries = "throttles/";
inline constexpr std::string_view consent_entries = "consents/";
inline constexpr std::string_view daemon_entries = "daemons/";

struct OwnerEntry {
  std::string owner{};
  TopicIdentity identity{};  // empty while the topic has yet to be created
};

struct PauseEntry {
  std::string glob{};
  int64_t until = 0;  // milliseconds since 1970

  bool operator==(const PauseEntry&) const = default;
};

// A move that has been decided on and may be partly done. `from` is the original assignment.
struct MoveEntry {
  TopicIdentity identity{};
  std::vector<Move> moves{};
  int64_t throttle = 0;  // bytes a second, of the run that last worked on it
  std::vector<DataLoss> accepted_losses{};
};

struct ThrottleValues {
  std::optional<std::string> found{};
  std::vector<std::string> ours{};  // every value that we have set, or were about to
};

// The throttle keys that we changed on one topic or broker.
struct ThrottleEntry {
  ResourceKey resource{};
  ByName<ThrottleValues> keys{};
  std::string restoring{};  // if set, the mark of the one attempt that may remove the record
};

ResourceKey owner_entry_key(std::string_view topic);
ResourceKey owner_entry_key(const ResourceKey& resource);
// The resource that an item of `entity_owner_entries` is about.
std::optional<ResourceKey> owned_entity(std::string_view item);
// How the names of the resource's spent consents start.
std::string consent_entries_of(const ResourceKey& resource);

ResourceKey pause_entry_key(std::string_view glob);
ResourceKey move_entry_key(std::string_view topic);
ResourceKey throttle_entry_key(const ResourceKey& throttled);

std::string encode(const OwnerEntry& record);
std::string encode(const PauseEntry& record);
std::string encode(const MoveEntry& record);
std::string encode(const ThrottleEntry& record);

// The value of a record whose name says it all.
std::string marker_entry();
Result<OwnerEntry> decode_owner_entry(std::string_view data);
Result<PauseEntry> decode_pause_entry(std::string_view data);
Result<MoveEntry> decode_move_entry(std::string_view data);
Result<ThrottleEntry> decode_throttle_entry(std::string_view data);

// Nothing if there is none, or it cannot be read.
std::optional<MoveEntry> find_move_entry(const ByName<std::string>& records,
                                         std::string_view topic);

// The records of one group, by item.
ByName<std::string_view> entries_in(const ByName<std::string>& records, std::string_view group);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "cluster/writes.h"

// What topickeeper keeps in the cluster itself, so that no run depends on a local file. A record
// is JSON with a format version, under a name of the form "GROUP/ITEM".
namespace topickeeper {

inline constexpr std::string_view owner_records = "owners/";
inline constexpr std::string_view pause_records = "pauses/";
inline constexpr std::string_view entity_owner_records = "entity-owners/";
inline constexpr std::string_view move_records = "moves/";
inline constexpr std::string_view throttle_records = "throttles/";
inline constexpr std::string_view consent_records = "consents/";
inline constexpr std::string_view daemon_records = "daemons/";

struct OwnerRecord {
  std::string owner{};
  TopicIdentity identity{};  // empty while the topic has yet to be created
};

struct PauseRecord {
  std::string glob{};
  int64_t until = 0;  // milliseconds since 1970

  bool operator==(const PauseRecord&) const = default;
};

// A move that has been decided on and may be partly done. `from` is the original assignment.
struct MoveRecord {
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
struct ThrottleRecord {
  ResourceKey resource{};
  ByName<ThrottleValues> keys{};
  std::string restoring{};  // if set, the mark of the one attempt that may remove the record
};

ResourceKey owner_record_key(std::string_view topic);
ResourceKey owner_record_key(const ResourceKey& resource);
// The resource that an item of `entity_owner_records` is about.
std::optional<ResourceKey> owned_entity(std::string_view item);
// How the names of the resource's spent consents start.
std::string consent_records_of(const ResourceKey& resource);

ResourceKey pause_record_key(std::string_view glob);
ResourceKey move_record_key(std::string_view topic);
ResourceKey throttle_record_key(const ResourceKey& throttled);

std::string encode(const OwnerRecord& record);
std::string encode(const PauseRecord& record);
std::string encode(const MoveRecord& record);
std::string encode(const ThrottleRecord& record);

// The value of a record whose name says it all.
std::string marker_record();
Result<OwnerRecord> decode_owner_record(std::string_view data);
Result<PauseRecord> decode_pause_record(std::string_view data);
Result<MoveRecord> decode_move_record(std::string_view data);
Result<ThrottleRecord> decode_throttle_record(std::string_view data);

// Nothing if there is none, or it cannot be read.
std::optional<MoveRecord> find_move_record(const ByName<std::string>& records,
                                           std::string_view topic);

// The records of one group, by item.
ByName<std::string_view> records_in(const ByName<std::string>& records, std::string_view group);

}  // namespace topickeeper

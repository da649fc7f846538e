#pragma once

#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "cluster/model.h"

// The changes that a back end can make. Each write carries the state that it expects to find.
namespace topickeeper {

// Without an assignment the broker places the replicas, and a count of 0 means the broker's
// default.
struct CreateTopic {
  std::string topic{};
  int partitions = 0;
  int replication_factor = 0;
  Assignment assignment{};
  ConfigMap config{};
};

struct AddPartitions {
  std::string topic{};
  TopicIdentity identity{};
  Assignment existing{};
  int count = 0;       // to add
  Assignment added{};  // empty if the broker places them
};

struct ConfigChange {
  std::string key{};
  std::optional<std::string> from{};  // unset means that there is no override
  std::optional<std::string> to{};

  bool is_unchanged() const { return from == to; }

  bool operator==(const ConfigChange&) const = default;
};

// A change in a topic config's effective value that may make Kafka discard records sooner.
struct DataLoss {
  std::string key{};
  std::optional<std::string> from{};  // unset means unknown, and the worst case is assumed
  std::optional<std::string> to{};

  bool operator==(const DataLoss&) const = default;
};

// The order of the writes in a plan that changes the brokers' defaults. It ensures that a topic
// always has either its old effective value or its new one.
enum class WriteStage {
  unordered,
  set_on_topics,
  set_on_brokers,
  cluster_default,
  remove_from_brokers,
  remove_from_topics,
  moves,
  after_moves,
};

struct StoreEntryValue {
  ResourceKey store_entry{};
  std::string value{};
};

struct AlterConfig {
  ResourceKey resource{};
  TopicIdentity identity{};
  std::vector<ConfigChange> changes{};
  // All the overrides that the planner evaluated the change against. The write is stale if any of
  // them but a throttle has changed. If unset, only each change's `from` is checked.
  std::optional<ConfigMap> expected{};
  // The write is made only while this store entry has this value. The executor sets it, so it never
  // appears in a plan.
  std::optional<StoreEntryValue> only_while{};
  // The losses that the user consented to. Just before the write, the executor reads the brokers'
  // defaults again and checks for others.
  std::vector<DataLoss> accepted_losses{};
  WriteStage stage = WriteStage::unordered;
  // The new password of a SCRAM user. The executor sets it, so it never appears in a plan. No read
  // can show a password, so such a write expects nothing, and is sent until it is accepted.
  std::optional<std::string> password{};
};

struct Move {
  int partition = 0;
  Replicas from{};
  Replicas to{};

  // The brokers that get a new replica.
  Replicas added() const;

  bool operator==(const Move&) const = default;
};

// In a plan, this holds all of a topic's moves. As a write, it starts the ones in `moves`.
struct Reassign {
  std::string topic{};
  TopicIdentity identity{};
  std::vector<Move> moves{};

  // Set when the plan continues an earlier run's moves. Those in `moved` have already finished,
  // those in `postponed` cannot run yet, and those in `cancelled` have to be taken back.
  bool resumed = false;
  std::vector<Move> moved{};
  std::vector<Move> postponed{};
  std::vector<Move> cancelled{};

  std::optional<int64_t> bytes{};           // to copy, if sizes are known
  std::vector<DataLoss> accepted_losses{};  // as in AlterConfig

  // Which of the topic's move entries to use, and the value that the plan found in it.
  int slot = 0;
  std::optional<std::string> previous{};
  // These go into that entry; see MoveEntry. Without a throttle, the plan's applies.
  std::optional<std::string> owner{};
  std::optional<int64_t> throttle{};
  std::set<std::string> allowed{};
  std::set<BrokerId> drained{};

  // Set when the plan has cancelled moves in the entry, or changed its rate. The action then only
  // makes Kafka follow the entry. It starts no move, and leaves the entry with its runner.
  bool follow_up = false;

  std::optional<StoreEntryValue> only_while{};  // as in AlterConfig
};

// Cancels running moves, which returns each partition to its original replicas.
struct CancelMoves {
  std::string topic{};
  std::vector<int> partitions{};
  // The move entry that lists them as cancelled. Once it has changed, they may be moving anew.
  std::optional<StoreEntryValue> only_while{};
  // The recorded moves that are meant. The write is stale if another move has followed one of them.
  std::vector<Move> recorded{};
};

// Keeps a request for elections well below ZooKeeper's limit on the size of a node.
inline constexpr int max_elections_at_once = 1000;

// Runs a preferred leader election.
struct ElectLeaders {
  std::string topic{};
  std::vector<int> partitions{};
  TopicIdentity identity{};
};

// Creates, changes or removes a store entry. An unset value means that the entry does not exist.
struct PutStoreEntry {
  ResourceKey resource{};
  std::optional<std::string> from{};
  std::optional<std::string> to{};
};

struct DeleteTopic {
  std::string topic{};
  TopicIdentity identity{};
  int partitions = 0;
  // What the user consented to. Just before the write, the executor reads the topic's usage again.
  bool even_if_nonempty = false;
  bool even_if_in_use = false;
  std::string note{};  // shown in the plan: why it is deleted, and what it holds
};

using Write = std::variant<CreateTopic, AddPartitions, AlterConfig, Reassign, CancelMoves,
                           ElectLeaders, DeleteTopic, PutStoreEntry>;

// For example "add 6 partitions to orders".
std::string describe(const Write& write);

// The store entry that must be unchanged when the write is made, or null.
const StoreEntryValue* guard_of(const Write& write);

// The resource that a change, or a variant of changes, is about.
template <typename Change>
ResourceKey resource_of(const Change& change) {
  if constexpr (requires { change.resource; }) {
    return change.resource;
  } else if constexpr (requires { change.topic; }) {
    return topic_key(change.topic);
  } else {
    return std::visit([](const auto& held) { return resource_of(held); }, change);
  }
}

// The changes that turn `from` into `to`, sorted by key. Two spellings of one value count as equal.
std::vector<ConfigChange> diff_configs(const ConfigMap& from, const ConfigMap& to);

ConfigMap with_changes(ConfigMap config, const std::vector<ConfigChange>& changes);

}  // namespace topickeeper

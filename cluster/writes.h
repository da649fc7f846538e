#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cluster/model.h"

// The changes that a back end can make. Each carries, as plain values, what it expects to find.
namespace topickeeper {

// With no assignment the broker places it, and a count of 0 is then the broker's default.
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
  std::optional<std::string> from{};  // nothing: there is no override
  std::optional<std::string> to{};

  bool is_unchanged() const { return from == to; }

  bool operator==(const ConfigChange&) const = default;
};

// A change of a topic config's effective value by which records may be discarded sooner.
struct DataLoss {
  std::string key{};
  std::optional<std::string> from{};  // nothing: unknown, and so taken at its worst
  std::optional<std::string> to{};

  bool operator==(const DataLoss&) const = default;
};

// The order of a plan's writes where it changes the brokers' defaults. In this order a topic has,
// at every moment, either its old effective value or its new one.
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
  // All the overrides that the change was judged against; throttles may differ. Without it, only
  // each change's `from` is expected.
  std::optional<ConfigMap> expected{};
  std::optional<StoreEntryValue> only_while{};  // given by the executor, so never in a plan
  // What was consented to. The executor reads the brokers' defaults again just before the write.
  std::vector<DataLoss> accepted_losses{};
  WriteStage stage = WriteStage::unordered;
};

struct Move {
  int partition = 0;
  Replicas from{};
  Replicas to{};

  // The brokers that will need a copy.
  Replicas added() const;

  bool operator==(const Move&) const = default;
};

// In a plan, all of a topic's moves. As a write, starts those in `moves`.
struct Reassign {
  std::string topic{};
  TopicIdentity identity{};
  std::vector<Move> moves{};

  // Set when it finishes an earlier run's work, some of which may be done or be blocked for now.
  bool resumed = false;
  std::vector<Move> moved{};
  std::vector<Move> postponed{};

  std::optional<int64_t> bytes{};           // to copy, if sizes are known
  std::vector<DataLoss> accepted_losses{};  // as for a config change
};

// Takes running moves back to where they started.
struct CancelMoves {
  std::string topic{};
  std::vector<int> partitions{};
};

// Hands each partition to its first replica.
struct ElectLeaders {
  std::string topic{};
  std::vector<int> partitions{};
  TopicIdentity identity{};
};

// Creates, changes or removes one of topickeeper's own records.
struct PutStoreEntry {
  ResourceKey resource{};
  std::optional<std::string> from{};
  std::optional<std::string> to{};
};

struct DeleteTopic {
  std::string topic{};
  TopicIdentity identity{};
  int partitions = 0;
  // What was consented to. The executor asks the brokers again just before the write.
  bool even_if_nonempty = false;
  bool even_if_in_use = false;
  std::string note{};  // for the plan: why it goes, and what it holds
};

using Write = std::variant<CreateTopic, AddPartitions, AlterConfig, Reassign, CancelMoves,
                           ElectLeaders, DeleteTopic, PutStoreEntry>;

// "add 6 partitions to orders".
std::string describe(const Write& write);

// What a change, or a variant of changes, is about.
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

// The changes, by key, that turn `from` into `to`. Values are compared by meaning.
std::vector<ConfigChange> diff_configs(const ConfigMap& from, const ConfigMap& to);

ConfigMap with_changes(ConfigMap config, const std::vector<ConfigChange>& changes);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "cluster/config/effective.h"
#include "cluster/config/version.h"
#include "cluster/model.h"

namespace topickeeper {

inline constexpr BrokerId no_leader = -1;

struct PartitionHealth {
  BrokerId leader = no_leader;
  Replicas in_sync{};
};

using TopicHealth = std::vector<PartitionHealth>;  // indexed by partition

// Whether anyone would miss a topic. An empty field is unknown, which is never taken for "none".
struct TopicUsage {
  std::optional<int64_t> records{};
  std::optional<std::vector<std::string>> active_groups{};
  std::string why_unknown{};
  std::vector<std::string> stopped_groups{};  // that have committed offsets, as far as is known

  // "holds 1.2M records", "is read by group billing".
  std::string describe_records() const;
  std::string describe_readers() const;
};

// How the way in to a cluster behaves. The planner and executor ask this, never which back end.
struct Capabilities {
  bool validates_configs = false;             // a broker judges each config before it is stored
  bool reads_lag = false;                     // a read may not yet show a write that succeeded
  bool moves_need_all_replicas_live = false;  // even the replicas that a move keeps must be live
  bool places_replicas = false;  // creates topics and partitions without an assignment or counts
  bool hides_topics = false;     // `read_cluster` leaves out the topics that we may not describe

  bool cancels_moves = false;
  bool uses_zookeeper = false;  // the brokers do, whichever way we reach them
};

using ReplicaSizes = std::map<BrokerId, int64_t>;  // bytes

// A cluster as read at one time.
struct State {
  std::string cluster_id{};
  std::optional<Duration> snapshot_age{};  // if it comes from a snapshot
  Capabilities capabilities{};
  std::optional<Error> write_block{};    // why nothing may be written now
  std::map<BrokerId, Broker> brokers{};  // the live ones
  ByName<TopicState> topics{};
  ByName<std::string> store_entries{};  // see cluster/store/entries.h
  // Whom the brokers' ACLs see us as: "User:alice", or "User:*" if that cannot be told. Empty where
  // they do not govern our access.
  std::string principal{};
  std::optional<std::string> store_denied{};  // why we may not read the store
  bool reassignment_requested = false;        // and until that request is done, no other is taken

  // Facts that cost more to read, and are here only for the topics that needed them.
  ByName<TopicHealth> health{};
  ByName<TopicUsage> usage{};
  ByName<std::vector<ReplicaSizes>> sizes{};             // indexed by partition
  std::map<BrokerId, std::set<std::string>> log_dirs{};  // found along with sizes
  BrokerDefaults defaults{};
  ReleaseBounds release{};  // over ZooKeeper; narrowed along with the defaults
  // Over ZooKeeper, the records in the store topic, where runs over the Admin API keep theirs.
  Result<ByName<std::string>> store_topic_entries{};
  // Of brokers, quotas and ACLs; never a sensitive key. Once a whole kind has been read,
  // `all_of_kind` is here too, as an empty map or as the error, and what is missing has no config.
  std::map<ResourceKey, Result<ConfigMap>> configs{};

  // Any resource's overrides, or why they are not known.
  Result<ConfigMap> config_of(const ResourceKey& resource) const;

  // No leader and nothing in sync, if it is not known.
  const PartitionHealth& health_of(std::string_view topic, int partition) const;

  // Its largest replica, if sizes are known.
  std::optional<int64_t> bytes_of(std::string_view topic, int partition) const;

  // The ids in `assignment` that are not live, in order.
  std::vector<BrokerId> down_brokers(const Assignment& assignment) const;
};

// The costlier facts that a plan will depend on.
struct RequiredFacts {
  std::vector<std::string> health{};
  std::vector<std::string> usage{};
  std::vector<std::string> sizes{};
  std::vector<ResourceKey> resources{};  // to be asked for by name
  std::vector<BrokerId> drained{};       // for the topics on them that a listing leaves out
  bool defaults = false;
  bool store_topic_entries = false;
};

// Fails if any of `pinned` is another cluster's id.
Result<void> check_cluster_id(const State& state, std::span<const std::string> pinned);

// "broker 2 is down", "brokers 2, 3 are down".
std::string describe_down_brokers(const std::vector<BrokerId>& brokers);

}  // namespace topickeeper

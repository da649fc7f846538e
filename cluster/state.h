#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/clock.h"
#include "base/result.h"
#include "cluster/config/effective.h"
#include "cluster/config/version.h"
#include "cluster/features.h"
#include "cluster/load.h"
#include "cluster/model.h"

namespace topickeeper {

inline constexpr BrokerId no_leader = -1;

struct PartitionHealth {
  BrokerId leader = no_leader;
  Replicas in_sync{};
};

using TopicHealth = std::vector<PartitionHealth>;  // indexed by partition

// Whether a topic holds records and has consumers. An unset field is unknown, and must never be
// treated as "none".
struct TopicUsage {
  std::optional<int64_t> records{};
  std::optional<std::vector<std::string>> active_groups{};
  std::optional<std::string> why_unknown{};
  std::vector<std::string> stopped_groups{};  // inactive groups known to have committed offsets

  void add_unknown_reason(const std::string& reason);

  // For example "holds 1.2M records" and "is read by group billing".
  std::string describe_records() const;
  std::string describe_readers() const;
};

// How a back end behaves. The planner and the executor check these flags, and never ask which back
// end they are using.
struct Capabilities {
  bool validates_configs = false;             // a broker validates each config before storing it
  bool reads_lag = false;                     // a read may not yet show a write that succeeded
  bool moves_need_all_replicas_live = false;  // even the replicas that a move keeps must be live
  bool places_replicas = false;  // the brokers can choose assignments and default counts
  bool hides_topics = false;     // `read_cluster` leaves out the topics that we may not describe

  bool cancels_moves = false;   // and takes new moves while others run
  bool uses_zookeeper = false;  // the brokers use ZooKeeper, whichever back end we use
  // The controller is known to wait only for a move's new replicas, unless the move lowers the
  // replica count. That holds for KRaft from Kafka 4.3.
  bool moves_wait_only_for_new_replicas = false;
  bool lists_health = false;  // one request gives the health of every partition
  Features features{};

  // Old snapshots lack `uses_zookeeper`, but only ZooKeeper stores configs unvalidated.
  bool is_kraft() const { return !uses_zookeeper && validates_configs; }
};

// How far behind a read is assumed to be at most, where reads lag.
inline constexpr Duration max_read_lag = std::chrono::seconds(2);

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
  // The principal that the brokers' ACLs apply to us, such as "User:alice". It is "User:*" if we
  // cannot tell, and empty if ACLs do not govern our access.
  std::string principal{};
  std::optional<std::string> store_denied{};  // why we may not read the store
  // Whether ZooKeeper holds a reassignment request. Kafka accepts only one at a time.
  bool reassignment_requested = false;
  LoadFigures figures{};  // no reader of a live cluster sets these

  // The facts below are expensive to read, so they are present only if `RequiredFacts` asked for
  // them.
  ByName<TopicHealth> health{};
  ByName<TopicUsage> usage{};
  ByName<std::vector<ReplicaSizes>> sizes{};             // indexed by partition
  std::map<BrokerId, std::set<std::string>> log_dirs{};  // read together with `sizes`
  std::set<BrokerId> cordoned{};     // in every log directory; read together with `sizes`
  std::map<BrokerId, Disk> disks{};  // as the brokers report them; see `disk_of`
  std::map<BrokerId, std::string> down_racks{};  // of the down brokers that Kafka still describes
  BrokerDefaults defaults{};
  ReleaseBounds release{};  // not for KRaft; reading `defaults` narrows it
  // ZooKeeper only: the entries that runs over the Admin API keep in the store topic.
  Result<ByName<std::string>> store_topic_entries{};
  // The configs of entities, such as quotas, without sensitive keys. After a whole kind has been
  // read, the key `all_of_kind` maps to the error or to an empty config. In the second case, a
  // resource of that kind that is missing here has no config.
  std::map<ResourceKey, Result<ConfigMap>> configs{};

  // Returns the overrides of any resource, or why they are not known.
  Result<ConfigMap> config_of(const ResourceKey& resource) const;

  // An unknown partition has no leader and no in-sync replicas.
  const PartitionHealth& health_of(std::string_view topic, int partition) const;

  // The size of the partition's largest replica, if known.
  std::optional<int64_t> bytes_of(std::string_view topic, int partition) const;

  // A capacity in `figures` takes the place of the broker's own.
  std::optional<Disk> disk_of(BrokerId broker) const;

  // The brokers in `assignment` that are not live, sorted by id.
  std::vector<BrokerId> down_brokers(const Assignment& assignment) const;
  // The same, for all topics.
  std::set<BrokerId> down_replica_holders() const;
};

// The expensive facts that a plan or a write depends on.
struct RequiredFacts {
  std::vector<std::string> health{};
  std::vector<std::string> usage{};
  std::vector<std::string> sizes{};
  std::vector<ResourceKey> resources{};  // read by name
  std::vector<BrokerId> drained{};       // to find topics on them that `read_cluster` hides
  bool defaults = false;
  bool store_topic_entries = false;
  bool cordoned = false;
  bool down_racks = false;
  bool disks = false;
  // Health that is only reported, and so may be a moment out of date. If any of these topics has a
  // replica out of sync, the defaults are read too.
  std::vector<std::string> reported_health{};
  // Those whose defaults matter. Without it, every topic is searched for them.
  std::optional<std::set<BrokerId>> down_brokers{};
};

// Whether every broker's default min.insync.replicas is known.
bool knows_default_min_isr(const State& state);

// Fails if any of `expected` differs from the cluster's id.
Result<void> check_cluster_id(const State& state, std::span<const std::string> expected);

// For example "broker 2 is down" or "brokers 2, 3 are down".
std::string describe_down_brokers(const std::vector<BrokerId>& brokers);

}  // namespace topickeeper

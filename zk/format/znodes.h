#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "cluster/state.h"
#include "cluster/writes.h"

// The paths and formats of Kafka's nodes in ZooKeeper. A decoder's error never quotes the data,
// which may hold secrets. The functions that edit a node keep every field that they do not know.
namespace topickeeper::zk {

namespace paths {

inline const std::string cluster_id = "/cluster/id";
inline const std::string controller = "/controller";
inline const std::string controller_epoch = "/controller_epoch";
inline const std::string migration = "/migration";
inline const std::string brokers = "/brokers/ids";
inline const std::string topics = "/brokers/topics";
inline const std::string topic_configs = "/config/topics";
inline const std::string broker_configs = "/config/brokers";
inline const std::string user_configs = "/config/users";
inline const std::string client_configs = "/config/clients";
inline const std::string ip_configs = "/config/ips";
inline const std::string config_changes = "/config/changes";
inline const std::string consumers = "/consumers";
inline const std::string admin = "/admin";
inline const std::string deletions = "/admin/delete_topics";
inline const std::string reassignment = "/admin/reassign_partitions";
inline const std::string election = "/admin/preferred_replica_election";
// The store entry "moves/orders" is the znode /topickeeper/moves/orders.
inline const std::string store = "/topickeeper";

std::string child(std::string_view parent, std::string_view name);
std::string config(const ResourceKey& resource);
std::string partition_state(std::string_view topic, int partition);
std::string store_entry(std::string_view name);

}  // namespace paths

struct ControllerNode {
  BrokerId broker = -1;
  bool is_kraft = false;
};

struct TopicNode {
  std::string id{};
  Assignment assignment{};
  std::map<int, Replicas> moving{};
  std::map<int, Replicas> adding{};
  bool tracks_moves = false;  // written by Kafka 2.4 or later
};

// The subscription of a member of an old consumer group, under /consumers.
struct OldSubscription {
  enum class Kind { names, include_pattern, exclude_pattern };

  Kind kind = Kind::names;
  std::vector<std::string> topics_or_patterns{};
};

using RequestedMoves = ByName<std::map<int, Replicas>>;

Result<std::string> decode_cluster_id(std::string_view data);
Result<ControllerNode> decode_controller(std::string_view data);
Result<Broker> decode_broker(std::string_view data);
// Infers a broker's release from the format version of its registration.
ReleaseBounds release_of_registration(std::string_view data);
Result<OldSubscription> decode_old_subscription(std::string_view data);
Result<TopicNode> decode_topic(std::string_view data);
Result<ConfigMap> decode_config(std::string_view data);
Result<PartitionHealth> decode_partition_state(std::string_view data);
Result<RequestedMoves> decode_reassignment(std::string_view data);

std::string encode_new_topic(const Assignment& assignment);

// `data` is the node's current data, which must decode. For a new config node it is empty.
std::string with_partitions_added(std::string_view data, const Assignment& added);
std::string with_config_changed(std::string_view data, const std::vector<ConfigChange>& changes);

std::string encode_config_notification(const ResourceKey& resource);
std::string encode_reassignment(const RequestedMoves& moves);
std::string encode_election(const ByName<std::vector<int>>& partitions);

}  // namespace topickeeper::zk

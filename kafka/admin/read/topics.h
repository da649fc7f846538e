#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "kafka/admin/client.h"

// Describes topics. Each broker answers from its own metadata cache, so brokers can disagree for a
// moment after a change.
namespace topickeeper::kafka {

inline const std::string consumer_offsets_topic = "__consumer_offsets";

struct TopicDescription {
  wire::Uuid id{};
  Assignment assignment{};
  std::vector<BrokerId> leaders{};  // indexed by partition
  Assignment in_sync{};             // each sorted
  ConfigMap config{};               // the topic's overrides, if they were asked for
  std::optional<Error> error{};     // if set, the fields above cannot be trusted
  bool hides_replicas = false;      // then the leaders stand in for the replicas

  // Whether the topic is being changed, so that describing it again may succeed.
  bool is_changing() const { return error && error->is_retriable(); }
};

// A topic that is left out does not exist.
using TopicDescriptions = ByName<TopicDescription>;

TopicDescription changing_topic(std::string reason);

TopicDescriptions to_descriptions(wire::Metadata::Response metadata);

enum class WithConfigs { no, yes };

// Describes every topic that we are authorised to see. It does not compare brokers or retry.
Result<TopicDescriptions> describe_all_topics(Client& client, const TopicFilter& wanted,
                                              WithConfigs with_configs);

// What the brokers must agree on, besides whether a topic exists and its id.
struct TopicFields {
  bool replicas = true;
  bool leaders = false;
  // The overrides to read and compare. Unset means all of them.
  std::optional<std::vector<std::string>> config_keys = std::vector<std::string>();

  bool has_configs() const { return !config_keys || !config_keys->empty(); }
};

using TopicQueries = ByName<TopicFields>;

TopicQueries queries_for(std::span<const std::string> names, const TopicFields& fields);

// A broker in ZooKeeper mode keeps no topic configs of its own to describe. It reads each from
// ZooKeeper, which is slow, and only a ZooKeeper server that lags could make two brokers differ.
enum class ZooKeeperConfigs { from_every_broker, from_one_broker };

// Describes the topics on every reachable broker, so a change that shows here is visible through
// any of them. A topic on whose fields they disagree gets a retriable error.
//
// A replica counts as in sync only if every broker says so. A partition has a leader only if every
// broker knows one, and its preferred leader only if every broker says so.
Result<TopicDescriptions> compare_topics(
    Client& client, const TopicQueries& queries,
    ZooKeeperConfigs source = ZooKeeperConfigs::from_every_broker);

// Calls `describe` again for the topics that are changing, while the client finds that worth it.
Result<TopicDescriptions> describe_until_agreed(
    Client& client, TopicQueries queries,
    const std::function<Result<TopicDescriptions>(const TopicQueries&)>& describe);

// `compare_topics` until the brokers agree. By default that is on the replicas and the leaders.
Result<TopicDescriptions> describe_topics(Client& client, std::span<const std::string> names,
                                          const TopicFields& fields = {.leaders = true});

// The same for one topic. Returns nullopt if it does not exist.
Result<std::optional<TopicDescription>> describe_topic(Client& client, const std::string& name);

// The topic configs of Apache Kafka that the cluster leaves out when it describes `topic`.
Result<std::set<std::string>> find_unlisted_configs(Client& client, const std::string& topic);

}  // namespace topickeeper::kafka

#pragma once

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

TopicDescriptions to_descriptions(wire::Metadata::Response metadata);

enum class WithConfigs { no, yes };

// Describes every topic that we are authorised to see. It does not compare brokers or retry.
Result<TopicDescriptions> describe_all_topics(Client& client, const TopicFilter& wanted,
                                              WithConfigs with_configs);

// Describes the named topics on every reachable broker, and retries until the brokers agree. A
// change that shows here is therefore visible through any broker. A topic on which they still
// disagree at the timeout gets a retriable error.
Result<TopicDescriptions> describe_topics(Client& client, std::span<const std::string> names,
                                          WithConfigs with_configs);

// The same for one topic, without its configs. Returns nullopt if it does not exist.
Result<std::optional<TopicDescription>> describe_topic(Client& client, const std::string& name);

// The topic configs of Apache Kafka that the cluster leaves out when it describes `topic`.
Result<std::set<std::string>> find_unlisted_configs(Client& client, const std::string& topic);

}  // namespace topickeeper::kafka

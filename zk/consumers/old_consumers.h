#pragma once

#include <optional>
#include <set>
#include <string>

#include "cluster/groups.h"
#include "cluster/model.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The groups of the old consumer, which Kafka 2.0 removed. This uses only /consumers, so it works
// without brokers.
std::shared_ptr<ConsumerGroups> old_consumers(std::shared_ptr<Client> client);

// The old consumer groups of each topic. The old consumer, removed in Kafka 2.0, keeps its state in
// ZooKeeper, so the brokers know nothing about these groups.
struct OldConsumerUsage {
  ByName<std::set<std::string>> active{};     // subscribe to it, or own one of its partitions
  ByName<std::set<std::string>> committed{};  // have offsets on it, active or not
  std::optional<Error> incomplete{};          // why the lists may be missing groups
};

OldConsumerUsage read_old_consumer_usage(Client& client, const std::set<std::string>& topics);

}  // namespace topickeeper::zk

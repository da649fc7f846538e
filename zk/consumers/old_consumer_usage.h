#pragma once

#include <optional>
#include <set>
#include <string>

#include "cluster/model.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The groups of the consumer that Kafka had before 2.0, by topic. Brokers know nothing of them.
struct OldConsumerUsage {
  ByName<std::set<std::string>> active{};     // subscribe to it, or own one of its partitions
  ByName<std::set<std::string>> committed{};  // have offsets on it, active or not
  std::optional<Error> incomplete{};          // why any topic may have readers besides those
};

OldConsumerUsage read_old_consumer_usage(Client& client, const std::set<std::string>& topics);

}  // namespace topickeeper::zk

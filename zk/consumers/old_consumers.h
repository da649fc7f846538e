#pragma once

#include "cluster/groups.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The groups of the old consumer, which Kafka 2.0 removed. This uses only /consumers, so it works
// without brokers.
std::shared_ptr<ConsumerGroups> old_consumers(std::shared_ptr<Client> client);

}  // namespace topickeeper::zk

#pragma once

#include "cluster/groups.h"
#include "zk/client/client.h"

namespace topickeeper::zk {

// The groups of the consumer that Kafka had before 2.0. Needs nothing but /consumers.
std::shared_ptr<ConsumerGroups> old_consumers(std::shared_ptr<Client> client);

}  // namespace topickeeper::zk

#pragma once

#include <memory>

#include "cluster/groups.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// Covers groups on the classic rebalance protocol and on the consumer protocol of Kafka 4.
std::shared_ptr<ConsumerGroups> make_consumer_groups(std::shared_ptr<Client> client);

std::shared_ptr<OffsetReader> make_offset_reader(std::shared_ptr<Client> client);

}  // namespace topickeeper::kafka

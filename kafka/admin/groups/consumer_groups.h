#pragma once

#include "cluster/groups.h"
#include "kafka/admin/client.h"

namespace topickeeper::kafka {

// The groups that brokers coordinate, on the classic protocol and on Kafka 4's.
std::shared_ptr<ConsumerGroups> admin_groups(std::shared_ptr<Client> client);

std::shared_ptr<OffsetReader> admin_logs(std::shared_ptr<Client> client);

}  // namespace topickeeper::kafka

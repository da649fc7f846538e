#pragma once

#include <set>

#include "cli/connection.h"
#include "cluster/groups.h"

namespace topickeeper {

void print_group_warning(std::string_view message);

// A cluster's groups: those of its brokers and, over ZooKeeper, the old consumers' as well.
struct GroupDirectory {
  std::shared_ptr<ConsumerGroups> old_consumers;  // null on the Admin API
  Result<BrokerPorts> brokers;                    // the old consumers do without

  static Result<GroupDirectory> open(const ConnectionFlags& flags, const Settings& settings);

  Result<std::set<std::string>> names() const;

  // An old consumer's group comes before the brokers' of the same name.
  Result<std::optional<ConsumerGroup>> find(const std::string& name) const;

  Result<ConsumerGroups*> offset_store_for(const ConsumerGroup& group) const;
};

}  // namespace topickeeper

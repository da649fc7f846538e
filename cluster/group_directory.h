#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "cluster/groups.h"

namespace topickeeper {

// Finds a consumer group wherever it keeps its offsets: on the brokers or, for the old consumer,
// in ZooKeeper.
struct GroupDirectory {
  std::shared_ptr<ConsumerGroups> old_consumers{};  // null over the Admin API
  Result<BrokerPorts> brokers{};                    // old consumers work without them
  std::function<void(std::string_view)> warn{};

  // Sets `brokers`, after checking that the cluster is the one that `pinned_ids` names.
  Result<void> connect(Reader& reader, std::span<const std::string> pinned_ids,
                       const std::function<Result<BrokerPorts>(const State&)>& open_brokers);

  Result<std::set<std::string>> names() const;

  // If both stores have a group of this name, it returns the old consumer's.
  Result<std::optional<ConsumerGroup>> find(const std::string& name) const;

  Result<ConsumerGroups*> offset_store_for(const ConsumerGroup& group) const;

  // Of every partition that the groups have an offset for or are assigned.
  LogOffsets log_end_offsets(std::span<const ConsumerGroup> groups) const;
};

}  // namespace topickeeper

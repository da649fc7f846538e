#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "planner/placement/broker_index.h"
#include "planner/placement/partition_placement.h"

// The hard constraints on sending one replica to another broker. BrokerEligibility has those that
// depend on the broker alone.
namespace topickeeper::placement {

inline bool keeps_rack_spread(bool stays_in_rack, int in_source_rack, int in_destination_rack) {
  return stays_in_rack || in_destination_rack < in_source_rack;
}

// The bytes that a plan may still copy, to each broker and in all. Either may be overdrawn.
class CopyBudget {
 public:
  // It starts with the copies that `placements` already need.
  CopyBudget(const RelocationRequest& request, const BrokerIndex& index,
             std::span<const PartitionPlacement> placements);

  int64_t room_on(int broker) const { return room_[broker]; }
  int64_t left() const { return left_; }

  // Accounts for the copies of one more placement.
  void add(const PartitionPlacement& placement);

  // Moves the replica, and accounts for it.
  void transfer(PartitionPlacement& placement, int from, int to);

 private:
  void add_copy(const PartitionPlacement& placement, int broker, int delta);

  std::vector<int64_t> room_;
  int64_t left_;
};

struct ProposedTransfer {
  const std::vector<int>& racks;
  const PartitionPlacement& placement;
  int from;
  int to;
  const CopyBudget* budget = nullptr;  // null if sizes do not matter
};

// The name of the first constraint that the transfer would break. It follows "because of".
std::optional<std::string_view> broken_constraint(const ProposedTransfer& transfer);

}  // namespace topickeeper::placement

#include "planner/placement/constraints.h"

#include <algorithm>
#include <array>
#include <limits>

namespace topickeeper::placement {
namespace {

// So far from both ends of the range that no sum of sizes overflows it.
constexpr int64_t unlimited_bytes = std::numeric_limits<int64_t>::max() / 2;

struct TransferConstraint {
  std::string_view name;
  bool (*allows)(const ProposedTransfer& transfer);
};

bool is_distinct(const ProposedTransfer& transfer) {
  return !transfer.placement.has_replica_on(transfer.to);
}

bool is_spread_over_racks(const ProposedTransfer& transfer) {
  const auto& [racks, placement, from, to, budget] = transfer;
  int in_source_rack = 0;
  int in_destination_rack = 0;
  for (const auto* brokers : {&placement.fixed, &placement.movable}) {
    for (const int broker : *brokers) {
      if (racks[broker] == racks[from]) ++in_source_rack;
      if (racks[broker] == racks[to]) ++in_destination_rack;
    }
  }
  return keeps_rack_spread(racks[from] == racks[to], in_source_rack, in_destination_rack);
}

bool is_eligible(const ProposedTransfer& transfer) {
  return std::ranges::binary_search(transfer.placement.eligible, transfer.to);
}

bool fits_on_disk(const ProposedTransfer& transfer) {
  const auto& [racks, placement, from, to, budget] = transfer;
  return !budget || contains(placement.original, to) || placement.bytes <= budget->room_on(to);
}

bool fits_in_plan(const ProposedTransfer& transfer) {
  const auto& [racks, placement, from, to, budget] = transfer;
  return !budget || placement.added_copies(from, to) <= 0 || placement.bytes <= budget->left();
}

constexpr auto transfer_constraints = std::to_array<TransferConstraint>({
    {"the replicas that the other brokers hold already", is_distinct},
    {"rack spread", is_spread_over_racks},
    {"the brokers that the topics may use", is_eligible},
    {"the room on the other brokers' disks", fits_on_disk},
    {"--max-bytes", fits_in_plan},
});

}  // namespace

CopyBudget::CopyBudget(const RelocationRequest& request, const BrokerIndex& index,
                       std::span<const PartitionPlacement> placements)
    : left_(request.max_bytes.value_or(unlimited_bytes)) {
  for (int broker = 0; broker < index.size(); ++broker)
    room_.push_back(value_in(request.disk_room, index.id(broker)).value_or(unlimited_bytes));
  for (const PartitionPlacement& placement : placements) add(placement);
}

void CopyBudget::add(const PartitionPlacement& placement) {
  for (const int broker : placement.fixed) add_copy(placement, broker, 1);
  for (const int broker : placement.movable) add_copy(placement, broker, 1);
}

void CopyBudget::add_copy(const PartitionPlacement& placement, int broker, int delta) {
  if (contains(placement.original, broker)) return;
  room_[broker] -= delta * placement.bytes;
  left_ -= delta * placement.bytes;
}

void CopyBudget::transfer(PartitionPlacement& placement, int from, int to) {
  add_copy(placement, from, -1);
  add_copy(placement, to, 1);
  std::ranges::replace(placement.movable, from, to);
}

std::optional<std::string_view> broken_constraint(const ProposedTransfer& transfer) {
  for (const auto& [name, allows] : transfer_constraints) {
    if (!allows(transfer)) return name;
  }
  return std::nullopt;
}

}  // namespace topickeeper::placement

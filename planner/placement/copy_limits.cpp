#include "planner/placement/copy_limits.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "planner/placement/constraints.h"

namespace topickeeper::placement {
namespace {

// Which broker takes a copy in the place of a full one. The lowest wins.
struct SpareRank {
  bool needs_copy = false;
  int copies_taken = 0;

  auto operator<=>(const SpareRank&) const = default;
};

Brokers new_brokers_of(const PartitionPlacement& placement) {
  Brokers added = placement.movable;
  std::erase_if(added, [&](int broker) { return contains(placement.original, broker); });
  return added;
}

void avoid_full_disks(PartitionPlacement& placement, const BrokerIndex& index, CopyBudget& budget,
                      std::vector<int>& copies_taken) {
  const auto rank = [&](int broker) {
    return SpareRank{!contains(placement.original, broker), copies_taken[broker]};
  };
  for (const int from : new_brokers_of(placement)) {
    if (budget.room_on(from) >= 0) continue;
    std::optional<int> best;
    for (const int to : placement.eligible) {
      if (!broken_constraint({index.racks(), placement, from, to, &budget}) &&
          (!best || rank(to) < rank(*best)))
        best = to;
    }
    if (!best) continue;
    budget.transfer(placement, from, *best);
    ++copies_taken[*best];
  }
}

// Returns whether the partition could stay where it is.
bool drop_copies(PartitionPlacement& placement, CopyBudget& budget) {
  if (count_of(placement.original) != placement.replication_factor) return false;
  Brokers left = placement.original;
  std::erase_if(left, [&](int broker) { return placement.has_replica_on(broker); });
  for (const int from : new_brokers_of(placement)) {
    budget.transfer(placement, from, left.back());
    left.pop_back();
  }
  return true;
}

}  // namespace

bool fit_copies(const RelocationRequest& request, const BrokerIndex& index,
                std::span<PartitionPlacement> placements) {
  if (request.disk_room.empty() && !request.max_bytes) return false;
  // The largest copies get their room first, because small ones fit in more places.
  std::vector<PartitionPlacement*> largest_first;
  for (PartitionPlacement& placement : placements) {
    const auto is_new = [&](int broker) { return !contains(placement.original, broker); };
    if (std::ranges::any_of(placement.fixed, is_new) ||
        std::ranges::any_of(placement.movable, is_new))
      largest_first.push_back(&placement);
  }
  std::ranges::stable_sort(largest_first, std::greater(), &PartitionPlacement::bytes);

  CopyBudget budget(request, index, {});
  std::vector<int> copies_taken(index.size());
  for (PartitionPlacement* placement : largest_first) {
    budget.add(*placement);
    avoid_full_disks(*placement, index, budget, copies_taken);
  }
  bool dropped = false;
  for (PartitionPlacement* placement : largest_first) {
    const bool overfills = std::ranges::any_of(
        new_brokers_of(*placement), [&](int broker) { return budget.room_on(broker) < 0; });
    if (placement->bytes > 0 && (overfills || budget.left() < 0))
      dropped = drop_copies(*placement, budget) || dropped;
  }
  return dropped;
}

}  // namespace topickeeper::placement

#include "reconciler/reassignment/disk_monitor.h"

#include <algorithm>

#include "base/lookup.h"

namespace topickeeper {

void DiskMonitor::observe(const std::map<BrokerId, Disk>& disks,
                          std::span<const ReassignmentJob> jobs) {
  for (const auto& [id, limit] : limits_) {
    if (const Disk* disk = find_in(disks, id)) free_[id] = limit - disk->bytes;
  }
  std::map<BrokerId, int64_t> room = free_;
  // Returns a destination that lacks the room, or else takes the room on all of them.
  const auto reserve = [&](const PartitionMove& partition) -> std::optional<BrokerId> {
    const Replicas added = partition.move.added();
    if (added.empty() || !partition.bytes) return std::nullopt;
    const int64_t bytes =
        std::max<int64_t>(*partition.bytes - partition.copied / count_of(added), 0);
    for (const BrokerId id : added) {
      if (!partition.is_in_flight() && bytes > 0 && value_in(room, id).value_or(bytes) < bytes)
        return id;
    }
    for (const BrokerId id : added) {
      if (int64_t* left = find_in(room, id)) *left -= bytes;
    }
    return std::nullopt;
  };

  for (const ReassignmentJob& job : jobs) {
    for (const PartitionMove& partition : job.partitions) {
      if (partition.is_in_flight()) reserve(partition);
    }
  }
  blocked_.clear();
  for (const ReassignmentJob& job : jobs) {
    for (const PartitionMove& partition : job.partitions) {
      if (const auto full =
              partition.phase == MovePhase::waiting ? reserve(partition) : std::nullopt)
        blocked_[job.action.topic][partition.move.partition] = *full;
    }
  }
}

void DiskMonitor::hold_back(ReassignmentJob& job) const {
  const auto* blocked = find_in(blocked_, job.action.topic);
  if (!blocked) return;
  for (PartitionMove& partition : job.partitions) {
    const BrokerId* full = find_in(*blocked, partition.move.partition);
    if (!full || partition.phase != MovePhase::waiting || partition.problem) continue;
    partition.problem = fmt::format("partition {} would take broker {} past maxDiskUse",
                                    partition.move.partition, *full);
  }
}

}  // namespace topickeeper

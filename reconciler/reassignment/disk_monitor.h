#pragma once

#include <map>
#include <span>
#include <string>

#include "reconciler/reassignment/job.h"

namespace topickeeper {

// A plan's copies all fit when it is made, but producers go on filling the disks. This holds back
// the copies that no longer fit. They start if other moves or retention make room.
class DiskMonitor {
 public:
  // The most bytes that each broker may hold.
  explicit DiskMonitor(std::map<BrokerId, int64_t> limits) : limits_(std::move(limits)) {}

  bool has_limits() const { return !limits_.empty(); }

  // A broker that is missing from `disks` keeps the figure that it had.
  void observe(const std::map<BrokerId, Disk>& disks, std::span<const ReassignmentJob> jobs);

  // Sets the `problem` of the job's waiting moves that do not fit.
  void hold_back(ReassignmentJob& job) const;

 private:
  std::map<BrokerId, int64_t> limits_;
  std::map<BrokerId, int64_t> free_;         // of each limit, as last seen
  ByName<std::map<int, BrokerId>> blocked_;  // by topic and partition: the broker that is too full
};

}  // namespace topickeeper

#include "reconciler/reassignment/isr_monitor.h"

#include <algorithm>
#include <set>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

void IsrMonitor::observe(const State& cluster, std::span<const ReassignmentJob> jobs) {
  ByName<std::set<int>> ours;
  for (const ReassignmentJob& job : jobs) {
    for (const PartitionMove& partition : job.partitions) {
      if (partition.is_unfinished()) ours[job.action.topic].insert(partition.move.partition);
    }
  }
  out_of_sync_.clear();
  below_min_isr_.clear();
  for (const auto& [name, topic] : cluster.topics) {
    if (topic.deleting || topic.unreadable) continue;
    Baseline& baseline = baselines_[name];
    if (baseline.identity != topic.identity) baseline = {topic.identity};
    baseline.in_sync.resize(topic.assignment.size());
    const std::set<int>& to_move = ours[name];
    for (int partition = 0; partition < count_of(topic.assignment); ++partition) {
      const Replicas& replicas = topic.assignment[partition];
      const int in_sync = count_of(cluster.health_of(name, partition).in_sync);
      int& most = baseline.in_sync[partition];
      const bool is_moved = topic.moving.contains(partition) || to_move.contains(partition);
      most = is_moved ? 0 : std::max(in_sync, std::min(most, count_of(replicas)));
      if (in_sync >= most) continue;
      out_of_sync_.push_back(fmt::format("{}-{}", name, partition));
      if (in_sync < EffectiveConfig{topic.config, cluster.defaults}.min_in_sync(replicas))
        below_min_isr_.push_back(out_of_sync_.back());
    }
  }
  constexpr int max_halvings = 6;
  halvings_ = std::clamp(halvings_ + (out_of_sync_.empty() ? -1 : 1), 0, max_halvings);
}

MoveLimits IsrMonitor::narrow(MoveLimits limits) const {
  if (!below_min_isr_.empty()) return {.partitions = 0, .per_broker = 0};
  return {.partitions = std::max(limits.partitions >> halvings_, 1),
          .per_broker = std::max(limits.per_broker >> halvings_, 1)};
}

std::optional<std::string> IsrMonitor::notice() const {
  if (!below_min_isr_.empty()) {
    return fmt::format("starting no more copies while {} below min.insync.replicas: {}",
                       below_min_isr_.size() == 1 ? "a partition is" : "partitions are",
                       join_some(below_min_isr_));
  }
  if (!out_of_sync_.empty()) {
    return fmt::format("starting fewer copies while other partitions are out of sync: {}",
                       join_some(out_of_sync_));
  }
  if (halvings_ > 0) return "the other partitions are in sync again, so more copies are starting";
  return std::nullopt;
}

}  // namespace topickeeper

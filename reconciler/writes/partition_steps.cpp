#include "reconciler/writes/partition_steps.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/lookup.h"

namespace topickeeper {
namespace {

// A broker shows a step only once it has opened the logs of the one before, and that must not take
// as long as the timeout.
constexpr int max_partitions_per_step = 2000;

int new_partitions_of(const Write& write) {
  if (const auto* create = std::get_if<CreateTopic>(&write))
    return std::max(create->partitions, count_of(create->assignment));
  const auto* add = std::get_if<AddPartitions>(&write);
  return add ? add->count : 0;
}

// An empty assignment, which leaves the placement to the broker, stays empty.
Assignment slice_of(const Assignment& assignment, int first, int count) {
  if (assignment.empty()) return {};
  return {assignment.begin() + first, assignment.begin() + first + count};
}

}  // namespace

bool PartitionSteps::can_split(const Write& write) { return new_partitions_of(write) > 1; }

Write PartitionSteps::shrink(Write step) {
  size_ = std::min((new_partitions_of(step) + 1) / 2, max_partitions_per_step);
  if (auto* create = std::get_if<CreateTopic>(&step)) {
    create->partitions = size_;
    create->assignment = slice_of(create->assignment, 0, size_);
  } else {
    auto& add = std::get<AddPartitions>(step);
    add.count = size_;
    add.added = slice_of(add.added, 0, size_);
  }
  return step;
}

std::optional<Write> PartitionSteps::next(const TopicState& live) {
  const auto* add = std::get_if<AddPartitions>(&whole_);
  made_ = count_of(live.assignment) - (add ? count_of(add->existing) : 0);
  const int count = std::min(new_partitions_of(whole_) - made_, size_);
  if (count <= 0) return std::nullopt;
  const Assignment& placed = add ? add->added : std::get<CreateTopic>(whole_).assignment;
  return AddPartitions{resource_of(whole_).name, live.identity, live.assignment, count,
                       slice_of(placed, made_, count)};
}

bool PartitionSteps::is_last(const Write& step) const {
  return made_ + new_partitions_of(step) == new_partitions_of(whole_);
}

std::string PartitionSteps::describe_progress() const {
  return fmt::format("{} of {} new partitions", made_, new_partitions_of(whole_));
}

}  // namespace topickeeper

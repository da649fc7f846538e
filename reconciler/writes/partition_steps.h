#pragma once

#include <optional>
#include <string>
#include <utility>

#include "cluster/writes.h"

namespace topickeeper {

// Carries out a CreateTopic or an AddPartitions that is too large for one request as several
// writes, each of which adds some of the partitions.
class PartitionSteps {
 public:
  // Whether the write has at least two new partitions.
  static bool can_split(const Write& write);

  explicit PartitionSteps(Write whole) : whole_(std::move(whole)) {}

  // The first part of `step`, which Kafka found too large. Later steps are no larger.
  // Precondition: `can_split(step)`.
  Write shrink(Write step);

  // The step that follows one whose result `live` shows, or nullopt if that was the last.
  std::optional<Write> next(const TopicState& live);

  bool is_last(const Write& step) const;
  bool has_made_some() const { return made_ > 0; }
  // For example "2000 of 10000 new partitions".
  std::string describe_progress() const;

  const Write& whole() const { return whole_; }

 private:
  Write whole_;
  int size_ = 0;
  int made_ = 0;  // by the steps that a read has shown
};

}  // namespace topickeeper

#pragma once

#include <map>
#include <optional>
#include <string>

#include "kafka/admin/client.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {

// The controller lists moves, but brokers tell of replicas, and they hear later. For a moment after
// a move ends they still show its old and new replicas together, which would pass for an
// assignment.
class ReassignmentTracker {
 public:
  // Lists nothing if we may not, or the cluster cannot.
  Result<void> list(Client& client);

  // Notes the replicas that a partition has only while it moves.
  void expect_passing(const std::string& topic, int partition, Replicas replicas);

  // Whether the assignment still shows a move that the last listing says has ended.
  bool lags(const std::string& topic, const Assignment& assignment) const;

  // Adds the moves of the last listing.
  void add_moves(const std::string& topic, TopicState& state) const;

 private:
  struct Passing {
    Replicas replicas{};
    std::optional<Instant> ended{};
  };

  void age_passing();

  ByName<std::vector<wire::ListPartitionReassignments::Partition>> listed_;
  std::map<std::pair<std::string, int>, Passing> passing_;
};

}  // namespace topickeeper::kafka

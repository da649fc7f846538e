#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kafka/admin/client.h"
#include "kafka/wire/messages/replicas.h"

namespace topickeeper::kafka {

// Tracks partition reassignments. The controller lists them, but replica lists come from the
// brokers, which learn of changes later. Just after a move ends, a broker can still show the old
// and the new replicas together, and that must not be mistaken for the partition's assignment.
class ReassignmentTracker {
 public:
  // Lists the reassignments in progress. The list is empty if we are not authorised to see it, or
  // if the cluster does not support the request.
  Result<void> refresh(Client& client);

  // Remembers `replicas`, the combined list that a partition has only while it moves.
  void track_move(const std::string& topic, int partition, Replicas replicas);

  // Whether `assignment` still has the combined list of a move that is no longer in progress.
  bool shows_finished_move(const std::string& topic, const Assignment& assignment) const;

  // Adds to `state` the topic's moves that were in progress at the last refresh.
  void add_moves(const std::string& topic, TopicState& state) const;

 private:
  struct TrackedMove {
    Replicas replicas{};
    std::optional<Instant> finished_at{};
  };

  ByName<std::vector<wire::ListPartitionReassignments::Partition>> in_progress_;
  std::map<std::pair<std::string, int>, TrackedMove> tracked_;
};

}  // namespace topickeeper::kafka

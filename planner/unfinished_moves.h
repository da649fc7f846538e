#pragma once

#include <optional>
#include <vector>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

// One topic's moves that an earlier run stored and did not finish.
struct UnfinishedMoves {
  std::vector<Move> moved{};
  std::vector<Move> running{};
  std::vector<Move> waiting{};  // not started, and still wanted
  std::vector<DataLoss> accepted_losses{};
};

// The unfinished moves that a plan resumes.
struct Resumption {
  ByName<UnfinishedMoves> topics{};
  // The cluster as it will be once they have finished. The rest of the plan is made against it, so
  // any move that it still shows is someone else's. Empty if there is nothing to resume.
  std::optional<State> projected_state{};
};

}  // namespace topickeeper

#pragma once

#include <optional>
#include <vector>

#include "cluster/state.h"
#include "planner/options.h"

namespace topickeeper {

// A recorded move that an earlier run did not see to its end.
struct Unfinished {
  std::vector<Move> moved{};
  std::vector<Move> running{};
  std::vector<Move> waiting{};  // not started, and still wanted
  std::vector<DataLoss> accepted_losses{};
};

struct Resumption {
  ByName<Unfinished> topics{};
  // The cluster as it will be once those have finished, which is what the rest of the plan is made
  // against. Any move still shown in it is someone else's. Empty if there is nothing to resume.
  std::optional<State> outlook{};
};

Resumption resume_moves(const Desired& desired, const State& state, const PlanOptions& options);

}  // namespace topickeeper

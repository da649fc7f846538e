#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "cluster/writes.h"

namespace topickeeper {

// One topic's moves that an earlier run stored and did not finish.
struct UnfinishedMoves {
  std::vector<Move> moved{};
  std::vector<Move> running{};
  std::vector<Move> waiting{};  // not started, and still wanted
  std::vector<Move> cancelled{};

  int slot = 0;
  std::string stored{};           // the move entry
  bool of_another_owner = false;  // if so they have finished, and this run only clears up

  // The terms that the moves began under. They lapse once none is running or waiting.
  std::optional<int64_t> throttle{};
  std::vector<DataLoss> accepted_losses{};
  std::set<std::string> allowed{};
  std::set<BrokerId> drained{};
};

// One topic's recorded moves that this run must leave alone.
struct OthersMoves {
  std::vector<Move> running{};
  std::vector<Move> waiting{};
  std::vector<Move> cancelled{};  // and not yet taken back
  std::set<int> slots{};
  // Of the first entry.
  std::optional<std::string> owner{};
  bool runner_alive = false;

  bool includes(int partition) const;
  bool have_ended() const { return running.empty() && waiting.empty() && cancelled.empty(); }

  // For example "being moved by a run of the owner 'ops'".
  std::string describe() const;
  std::string advice() const;
};

// The recorded moves: those that a plan resumes, and those that it works around.
struct Resumption {
  ByName<UnfinishedMoves> topics{};
  ByName<OthersMoves> others{};
  // The cluster as it will be once all of them have finished. The rest of the plan is made against
  // it, so any move that it still shows is another tool's. Empty if there are none.
  std::optional<State> projected_state{};

  // The moves of the topic that are running or waiting, whoever's they are.
  std::vector<Move> unfinished_moves_of(const std::string& topic) const;
};

}  // namespace topickeeper

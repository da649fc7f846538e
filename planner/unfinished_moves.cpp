#include "planner/unfinished_moves.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {

bool OthersMoves::includes(int partition) const {
  const auto moves_it = [&](const Move& move) { return move.partition == partition; };
  return std::ranges::any_of(running, moves_it) || std::ranges::any_of(waiting, moves_it) ||
         std::ranges::any_of(cancelled, moves_it);
}

std::string OthersMoves::describe() const {
  std::string run = "an earlier run";
  if (owner)
    run = owner->empty() ? "a run with no owner"
                         : fmt::format("a run of the owner '{}'", printable(*owner));
  return runner_alive ? "being moved by " + run : "left partly moved by " + run;
}

std::string OthersMoves::advice() const {
  return runner_alive ? "reassign --cancel cancels that, and if the run stops, reassign --resume "
                        "takes it over"
                      : "reassign --resume takes that over, and reassign --cancel cancels it";
}

std::vector<Move> Resumption::unfinished_moves_of(const std::string& topic) const {
  std::vector<Move> moves;
  const auto add = [&](const auto* unfinished) {
    if (!unfinished) return;
    moves.insert(moves.end(), unfinished->running.begin(), unfinished->running.end());
    moves.insert(moves.end(), unfinished->waiting.begin(), unfinished->waiting.end());
  };
  add(find_in(topics, topic));
  add(find_in(others, topic));
  return moves;
}

}  // namespace topickeeper

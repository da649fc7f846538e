#include "planner/commands/reassign.h"

#include <algorithm>
#include <map>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"

namespace topickeeper {

std::vector<VerifiedMove> verify_targets(const ReassignmentTargets& targets, const State& state) {
  std::vector<VerifiedMove> moves;
  for (const auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    const MoveEntry entry = find_move_entry(state.store_entries, name).value_or(MoveEntry());
    std::map<int, Replicas> queued;
    for (const Move& move : entry.moves) queued[move.partition] = move.to;
    for (const auto& [partition, target] : partitions) {
      const Move move{partition, live.assignment.at(partition), target.value};
      const MoveStage stage = stage_of(move, live);
      auto status = VerifiedMove::Status::not_active;
      if (stage == MoveStage::moved) {
        status = VerifiedMove::Status::completed;
      } else if (stage == MoveStage::running || value_in(queued, partition) == move.to) {
        status = VerifiedMove::Status::in_progress;
      }
      moves.push_back({name, move, status});
    }
  }
  return moves;
}

std::optional<int64_t> stored_throttle(const ReassignmentTargets& targets, const State& state) {
  for (const auto& [topic, partitions] : targets) {
    if (const auto entry = find_move_entry(state.store_entries, topic)) return entry->throttle;
  }
  return std::nullopt;
}

bool moves_partitions(const Plan& plan) {
  return std::ranges::any_of(plan.actions(), [](const Action& action) {
    const auto* reassign = std::get_if<Reassign>(&action);
    return reassign && !reassign->moves.empty();
  });
}

}  // namespace topickeeper

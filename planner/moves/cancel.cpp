#include "planner/moves/cancel.h"

#include "base/lookup.h"
#include "cluster/records.h"

namespace topickeeper {

Plan plan_cancellation(const Targets& targets, const State& state) {
  Plan plan{state.cluster_id};
  for (const auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    CancelMoves cancel{name};
    for (const auto& [partition, target] : partitions) {
      if (live.moving.contains(partition)) cancel.partitions.push_back(partition);
    }
    if (!cancel.partitions.empty()) plan.actions.emplace_back(std::move(cancel));

    const auto record = find_move_record(state.records, name);
    if (!record) continue;
    plan.throttle.bytes_per_second = record->throttle;
    Reassign rest{name, record->identity, record->moves, true};
    std::erase_if(rest.moves, [&, &listed = partitions](const Move& move) {
      return listed.contains(move.partition);
    });
    plan.actions.emplace_back(std::move(rest));
  }
  return plan;
}

}  // namespace topickeeper

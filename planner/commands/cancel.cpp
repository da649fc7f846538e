#include "planner/commands/cancel.h"

#include "base/lookup.h"
#include "cluster/store/entries.h"

namespace topickeeper {

Plan plan_cancellation(const ReassignmentTargets& targets, const State& state) {
  Plan plan{state.cluster_id};
  for (const auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    std::vector<Action> actions;
    CancelMoves cancel{name};
    for (const auto& [partition, target] : partitions) {
      if (live.moving.contains(partition)) cancel.partitions.push_back(partition);
    }
    auto entry = find_move_entry(state.store_entries, name);
    const auto is_listed = [&listed = partitions](const Move& move) {
      return listed.contains(move.partition);
    };
    // A cancelled move looks like one that has not started, so remove it from the entry first.
    if (entry && std::erase_if(entry->moves, is_listed) > 0 && !cancel.partitions.empty()) {
      const ResourceKey key = move_entry_key(name);
      actions.emplace_back(PutStoreEntry{key, state.store_entries.at(key.name), encode(*entry)});
    }
    if (!entry && !cancel.partitions.empty() && state.capabilities.uses_zookeeper) {
      plan.warnings.push_back(
          {topic_key(name),
           fmt::format(
               "if the move of '{0}' was begun with --zookeeper, the next run there starts it "
               "again: first delete the znode /topickeeper/moves/{0}",
               name)});
    }
    if (!cancel.partitions.empty()) actions.emplace_back(std::move(cancel));
    if (entry) {
      plan.throttle.bytes_per_second = entry->throttle;
      actions.emplace_back(Reassign{.topic = name,
                                    .identity = entry->identity,
                                    .moves = entry->moves,
                                    .resumed = true,
                                    .accepted_losses = entry->accepted_losses});
    }
    if (!actions.empty())
      plan.changes.push_back({topic_key(name), ChangeKind::update, std::move(actions)});
  }
  return plan;
}

}  // namespace topickeeper

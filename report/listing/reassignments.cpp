#include "report/listing/reassignments.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"

namespace topickeeper {

std::string list_reassignments(const State& state) {
  std::string text;
  for (const auto& [name, topic] : state.topics) {
    for (const auto& [partition, target] : topic.moving) {
      if (partition < 0 || partition >= count_of(topic.assignment)) continue;
      const Replicas& replicas = topic.assignment[partition];
      const Replicas adding =
          value_in(topic.adding, partition).value_or(Move{partition, replicas, target}.added());
      const Replicas removing = Move{partition, target, replicas}.added();
      text += fmt::format("{}-{}: replicas: {}.", name, partition, join(replicas, ","));
      if (!adding.empty()) text += fmt::format(" adding: {}.", join(adding, ","));
      if (!removing.empty()) text += fmt::format(" removing: {}.", join(removing, ","));
      text += "\n";
    }
  }
  return text.empty() ? "No partition reassignments found.\n"
                      : "Current partition reassignments:\n" + text;
}

Verification verify_targets(const ReassignmentTargets& targets, const State& state) {
  Verification result{"Status of partition reassignment:\n"};
  for (const auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    const auto record = find_move_entry(state.store_entries, name);
    std::map<int, Replicas> queued;
    for (const Move& move : record.value_or(MoveEntry()).moves) queued[move.partition] = move.to;
    for (const auto& [partition, target] : partitions) {
      const Move move{partition, live.assignment.at(partition), target.value};
      const MoveStage stage = stage_of(move, live);
      if (stage == MoveStage::moved) {
        result.text +=
            fmt::format("Reassignment of partition {}-{} is completed.\n", name, partition);
      } else if (stage == MoveStage::running || value_in(queued, partition) == move.to) {
        result.text +=
            fmt::format("Reassignment of partition {}-{} is still in progress.\n", name, partition);
      } else {
        result.failed = true;
        result.text += fmt::format(
            "There is no active reassignment of partition {}-{}, but replica set is {} rather than "
            "{}.\n",
            name, partition, join(move.from, ","), join(move.to, ","));
      }
    }
  }
  return result;
}

}  // namespace topickeeper

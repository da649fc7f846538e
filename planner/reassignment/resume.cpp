#include "planner/reassignment/resume.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"
#include "planner/diff.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

// Leaves out any partition that someone else has moved elsewhere, since it is no longer ours.
UnfinishedMoves group_by_stage(const MoveEntry& entry, const TopicState& live) {
  UnfinishedMoves unfinished{.accepted_losses = entry.accepted_losses};
  for (const Move& move : entry.moves) {
    switch (stage_of(move, live)) {
      case MoveStage::moved:
        unfinished.moved.push_back(move);
        break;
      case MoveStage::running:
        unfinished.running.push_back(move);
        break;
      case MoveStage::waiting:
        unfinished.waiting.push_back(move);
        break;
      case MoveStage::diverged:
        break;
    }
  }
  return unfinished;
}

void assume_moved(const std::vector<Move>& moves, TopicState& topic) {
  for (const Move& move : moves) {
    topic.assignment[move.partition] = move.to;
    topic.moving.erase(move.partition);
  }
}

// The manifest or the list of drained brokers may have changed since the move was planned.
bool still_wanted(const std::vector<Move>& waiting, TopicState topic, const TopicSpec* spec,
                  const std::set<BrokerId>& drained) {
  assume_moved(waiting, topic);
  if (spec && spec->presence == Presence::absent) return false;
  if (spec && replicas_differ(*spec, topic.assignment)) return false;
  return std::ranges::none_of(waiting, [&](const Move& move) {
    return std::ranges::any_of(move.added(), [&](BrokerId id) { return drained.contains(id); });
  });
}

bool grows(const TopicSpec* spec, const TopicState* live) {
  return spec && live && spec->partitions && spec->partitions->value > count_of(live->assignment);
}

}  // namespace

Resumption resume_moves(const Desired& desired, const State& state, const PlanOptions& options) {
  Resumption resumption;
  const Pauses pauses(state, options);
  for (const auto& [name, data] : entries_in(state.store_entries, move_entries)) {
    const TopicSpec* spec = desired.find(name);
    if (!options.scope.selects(name) || pauses.is_paused(topic_key(name), spec)) continue;
    // Adding partitions depends on where the others end up, so the unfinished move must go first.
    if (!options.scope.finishes_moves && !grows(spec, find_in(state.topics, name))) continue;
    if (!resumption.projected_state) resumption.projected_state = state;
    TopicState* topic = find_in(resumption.projected_state->topics, name);
    const auto entry = decode_move_entry(data);
    if (topic && !entry) {
      topic->unreadable = fmt::format("the record {} is damaged or from a newer release: {}",
                                      move_entry_key(name).name, entry.error().message);
    }
    if (topic && topic->unreadable) continue;
    // If the topic is gone, only its store entry and its throttles remain to be removed.
    UnfinishedMoves& unfinished = resumption.topics[name];
    if (!topic || topic->deleting || same_topic(topic->identity, entry->identity) == false)
      continue;

    unfinished = group_by_stage(*entry, *topic);
    assume_moved(unfinished.running, *topic);
    if (!still_wanted(unfinished.waiting, *topic, spec, options.drained()))
      unfinished.waiting.clear();
    assume_moved(unfinished.waiting, *topic);
  }
  return resumption;
}

}  // namespace topickeeper

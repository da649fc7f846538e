#include "planner/reassignment/resume.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"
#include "planner/diff.h"
#include "planner/pauses.h"

namespace topickeeper {
namespace {

// A partition that someone else has taken elsewhere is left out: it is no longer ours to move.
Unfinished sort_moves(const MoveEntry& record, const TopicState& live) {
  Unfinished unfinished{.accepted_losses = record.accepted_losses};
  for (const Move& move : record.moves) {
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

void take_as_moved(const std::vector<Move>& moves, TopicState& topic) {
  for (const Move& move : moves) {
    topic.assignment[move.partition] = move.to;
    topic.moving.erase(move.partition);
  }
}

// The manifest, or the brokers to drain, may have changed since the move was decided on.
bool still_wanted(const std::vector<Move>& waiting, TopicState topic, const TopicSpec* spec,
                  const std::set<BrokerId>& drained) {
  take_as_moved(waiting, topic);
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
    if (!options.scope.selects(name) || pauses.cover(topic_key(name), spec)) continue;
    // New partitions are placed around a topic's unfinished move, so that has to go first.
    if (!options.scope.finishes_moves && !grows(spec, find_in(state.topics, name))) continue;
    if (!resumption.outlook) resumption.outlook = state;
    TopicState* topic = find_in(resumption.outlook->topics, name);
    const auto record = decode_move_entry(data);
    if (topic && !record) {
      topic->unreadable = fmt::format("the record {} is damaged or from a newer release: {}",
                                      move_entry_key(name).name, record.error().message);
    }
    if (topic && topic->unreadable) continue;
    // Of a topic that is gone, only the record and the throttles are left to clear.
    Unfinished& unfinished = resumption.topics[name];
    if (!topic || topic->deleting || same_topic(topic->identity, record->identity) == false)
      continue;

    unfinished = sort_moves(*record, *topic);
    take_as_moved(unfinished.running, *topic);
    if (!still_wanted(unfinished.waiting, *topic, spec, options.drained()))
      unfinished.waiting.clear();
    take_as_moved(unfinished.waiting, *topic);
  }
  return resumption;
}

}  // namespace topickeeper

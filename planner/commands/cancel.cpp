#include "planner/commands/cancel.h"

#include <algorithm>
#include <functional>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "cluster/store/recorded_moves.h"

namespace topickeeper {
namespace {

// The readable move entries, by topic. Heartbeats make no difference here.
ByName<std::vector<RecordedMoves>> entries_by_topic(const std::optional<std::string>& topic,
                                                    const State& state) {
  ByName<std::vector<RecordedMoves>> entries;
  for (RecordedMoves& recorded : recorded_moves(state, 0)) {
    if (recorded.entry && (!topic || topic == recorded.topic))
      entries[recorded.topic].push_back(std::move(recorded));
  }
  return entries;
}

void add_edit(const RecordedMoves& recorded, const MoveEntry& edited,
              std::vector<Action>& actions) {
  if (const std::string value = encode(edited); value != encode(*recorded.entry))
    actions.emplace_back(PutStoreEntry{recorded.key(), recorded.stored, value});
}

Reassign follow_up(const RecordedMoves& recorded) {
  return {.topic = recorded.topic,
          .identity = recorded.entry->identity,
          .resumed = true,
          .slot = recorded.slot,
          .follow_up = true};
}

// What cancelling does to one move entry.
struct EntryCancellation {
  MoveEntry edited{};
  std::vector<Move> running{};  // those that Kafka has to cancel, if it can
};

EntryCancellation cancel_in_entry(const RecordedMoves& recorded,
                                  const std::function<bool(int)>& is_selected, const State& state) {
  const TopicState* live = find_in(state.topics, recorded.topic);
  EntryCancellation result{*recorded.entry};
  MoveEntry& edited = result.edited;
  const bool exists = live && same_topic(live->identity, edited.identity) != false;
  for (const Move& move : std::exchange(edited.moves, {})) {
    const MoveStage stage = exists ? stage_of(move, *live) : MoveStage::diverged;
    bool cancels = is_selected(move.partition) && stage <= MoveStage::running;
    if (cancels && stage == MoveStage::running) {
      result.running.push_back(move);
      cancels = state.capabilities.cancels_moves;
    }
    std::vector<Move>& moves = cancels ? edited.cancelled : edited.moves;
    if (!cancels || !contains(moves, move)) moves.push_back(move);
  }
  return result;
}

// `running` has the partitions that Kafka is to cancel, whether or not their moves are recorded.
void cancel_topic(const std::string& topic, const std::vector<RecordedMoves>& entries,
                  const std::function<bool(int)>& is_selected, std::set<int> running,
                  const State& state, Plan& plan) {
  std::vector<Action> actions;
  std::vector<CancelMoves> cancellations;
  std::vector<std::string> uncancellable;
  for (const RecordedMoves& recorded : entries) {
    const auto [edited, moves] = cancel_in_entry(recorded, is_selected, state);
    add_edit(recorded, edited, actions);
    for (const Move& move : edited.cancelled) running.erase(move.partition);
    if (!edited.cancelled.empty() && !edited.owner.value_or("").empty()) {
      plan.warnings.push_back(
          {topic_key(topic),
           fmt::format("the owner '{0}' moves '{1}' again if its manifests or settings still ask "
                       "for that; to hold it off, run: topickeeper pause {1} --for 4h",
                       *edited.owner, topic)});
    }
    if (state.capabilities.cancels_moves) {
      cancellations.push_back({topic, transformed(moves, &Move::partition),
                               StoreEntryValue{recorded.key(), encode(edited)}, moves});
    } else {
      for (const Move& move : moves) uncancellable.push_back(std::to_string(move.partition));
    }
  }
  cancellations.push_back({topic, {running.begin(), running.end()}});
  std::ranges::copy_if(cancellations, std::back_inserter(actions),
                       [](const CancelMoves& one) { return !one.partitions.empty(); });
  for (const RecordedMoves& recorded : entries) actions.emplace_back(follow_up(recorded));
  if (!actions.empty())
    plan.changes.push_back({topic_key(topic), ChangeKind::update, std::move(actions)});
  if (!uncancellable.empty()) {
    plan.refusals.push_back(
        {topic_key(topic), Rule::busy,
         fmt::format("partition {} of '{}' is moving, which cannot be cancelled through ZooKeeper",
                     join_some(uncancellable), topic),
         "let it finish; if its runner has stopped, reassign --resume restores the throttles"});
  }
}

}  // namespace

Plan plan_cancellation(const ReassignmentTargets& targets, const State& state) {
  Plan plan{state.cluster_id};
  auto entries = entries_by_topic(std::nullopt, state);
  for (const auto& [name, partitions] : targets) {
    std::set<int> running;
    for (const auto& [partition, target] : partitions) {
      if (state.topics.at(name).moving.contains(partition)) running.insert(partition);
    }
    if (entries[name].empty() && !running.empty() && state.capabilities.uses_zookeeper) {
      plan.warnings.push_back(
          {topic_key(name),
           fmt::format("if the move of '{0}' was begun with --zookeeper, the next run there starts "
                       "it again: first delete the znode /topickeeper/moves/{0}",
                       name)});
    }
    const auto is_listed = [&listed = partitions](int partition) {
      return listed.contains(partition);
    };
    cancel_topic(name, entries[name], is_listed, std::move(running), state, plan);
  }
  return plan;
}

Plan plan_recorded_cancellation(const std::optional<std::string>& topic, const State& state) {
  Plan plan{state.cluster_id};
  for (const auto& [name, entries] : entries_by_topic(topic, state))
    cancel_topic(
        name, entries, [](int /*partition*/) { return true; }, {}, state, plan);
  return plan;
}

Plan plan_rate_change(const std::optional<std::string>& topic, int64_t bytes_per_second,
                      const State& state) {
  Plan plan{.cluster_id = state.cluster_id, .throttle = {bytes_per_second}};
  for (const auto& [name, entries] : entries_by_topic(topic, state)) {
    std::vector<Action> actions;
    for (const RecordedMoves& recorded : entries) {
      MoveEntry edited = *recorded.entry;
      edited.throttle = bytes_per_second;
      add_edit(recorded, edited, actions);
      actions.emplace_back(follow_up(recorded));
    }
    plan.changes.push_back({topic_key(name), ChangeKind::update, std::move(actions)});
  }
  return plan;
}

}  // namespace topickeeper

#include "planner/commands/reassign.h"

#include <algorithm>
#include <functional>
#include <iterator>
#include <map>
#include <set>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"

namespace topickeeper {
namespace {

Error damaged_entry_error(const RecordedMoves& recorded) {
  return {fmt::format("the record {} is damaged or from a newer release: {}", recorded.key().name,
                      recorded.entry.error().message),
          "use the release that wrote it, or remove it"};
}

void insert_refusal(Refusal refusal, Plan& plan) {
  const auto place =
      std::ranges::upper_bound(plan.refusals, refusal.resource, std::less(), &Refusal::resource);
  plan.refusals.insert(place, std::move(refusal));
}

}  // namespace

std::vector<VerifiedMove> verify_targets(const ReassignmentTargets& targets, const State& state) {
  std::vector<VerifiedMove> moves;
  for (const auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    std::map<int, Replicas> queued;
    for (const MoveEntry& entry : move_entries_of(state, name)) {
      for (const Move& move : entry.moves) queued[move.partition] = move.to;
    }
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

bool has_recorded_moves(const ReassignmentTargets& targets, const State& state) {
  return std::ranges::any_of(
      targets, [&](const auto& topic) { return !move_entries_of(state, topic.first).empty(); });
}

Result<std::vector<RecordedMoves>> select_recorded_moves(const std::optional<std::string>& topic,
                                                         const State& state, int64_t now) {
  if (state.store_denied) return fail("the recorded moves are unknown: {}", *state.store_denied);
  std::vector<RecordedMoves> selected = recorded_moves(state, now);
  if (!topic) return selected;
  std::erase_if(selected, [&](const RecordedMoves& recorded) { return recorded.topic != *topic; });
  if (selected.empty()) {
    return fail(Error{fmt::format("no move of '{}' is recorded", *topic),
                      "reassign --list shows the recorded moves"});
  }
  for (const RecordedMoves& recorded : selected) {
    if (!recorded.entry) return fail(damaged_entry_error(recorded));
  }
  return selected;
}

void refuse_damaged_entries(std::span<const RecordedMoves> selected, Plan& plan) {
  for (const RecordedMoves& recorded : selected) {
    if (recorded.entry) continue;
    const Error error = damaged_entry_error(recorded);
    insert_refusal({topic_key(recorded.topic), Rule::unreadable, error.message, error.hint}, plan);
  }
}

void refuse_unresumed_entries(std::span<const RecordedMoves> selected, const Pauses& pauses,
                              Plan& plan) {
  std::set<ResourceKey> handled;  // entries that are resumed, and topics that are refused
  for (const Refusal& refusal : plan.refusals) handled.insert(refusal.resource);
  for (const Action& action : plan.actions()) {
    if (const auto* reassign = std::get_if<Reassign>(&action))
      handled.insert(move_entry_key(reassign->topic, reassign->slot));
  }
  for (const RecordedMoves& recorded : selected) {
    Refusal refusal{topic_key(recorded.topic), Rule::busy};
    if (!recorded.entry || handled.contains(recorded.key()) || handled.contains(refusal.resource))
      continue;
    if (recorded.runner_alive) {
      refusal.message =
          fmt::format("the move of '{}' is not resumed, since its runner is alive", recorded.topic);
      refusal.hint = "stop that run first; reassign --throttle and --cancel work while it runs";
    } else if (const auto paused = pauses.describe(refusal.resource)) {
      refusal.message =
          fmt::format("the move of '{}' is not resumed, since it is {}", recorded.topic, *paused);
      refusal.hint = "lift the pause, or name it with --topic";
    } else {
      refusal.message =
          fmt::format("'{}' has a recorded move that this run cannot resume", recorded.topic);
      refusal.hint = "run again; each run resumes one recorded move of a topic";
    }
    insert_refusal(std::move(refusal), plan);
  }
}

std::vector<Refusal> refuse_opposed_moves(const ReassignmentTargets& targets, const State& state) {
  std::vector<Refusal> refusals;
  for (const auto& [name, partitions] : targets) {
    for (const MoveEntry& entry : move_entries_of(state, name)) {
      const auto opposed = std::ranges::find_if(
          entry.moves, [&, &name = name, &partitions = partitions](const Move& move) {
            const auto* target = find_in(partitions, move.partition);
            return target && target->value != move.to &&
                   stage_of(move, state.topics.at(name)) == MoveStage::running;
          });
      if (opposed == entry.moves.end()) continue;
      refusals.push_back({topic_key(name), Rule::busy,
                          fmt::format("partition {} of '{}' is still moving to {}",
                                      opposed->partition, name, to_string(opposed->to)),
                          "first run reassign --cancel, or reassign --resume to let it finish",
                          partitions.at(opposed->partition).where});
    }
  }
  return refusals;
}

std::optional<MoveEntryEdit> as_move_entry_edit(const PutStoreEntry& put) {
  const std::string_view name = put.resource.name;
  if (!name.starts_with(move_entries) || !put.from || !put.to) return std::nullopt;
  const auto before = decode_move_entry(*put.from);
  const auto after = decode_move_entry(*put.to);
  if (!before || !after) return std::nullopt;
  MoveEntryEdit edit{.topic = std::string(topic_of_move_item(name.substr(move_entries.size()))),
                     .old_throttle = before->throttle,
                     .new_throttle = after->throttle};
  std::ranges::copy_if(after->cancelled, std::back_inserter(edit.cancelled),
                       [&](const Move& move) { return !contains(before->cancelled, move); });
  if (edit.cancelled.empty() && edit.old_throttle == edit.new_throttle) return std::nullopt;
  return edit;
}

int count_cancelled_partitions(const Plan& plan) {
  int count = 0;
  for (const Action& action : plan.actions()) {
    const auto* put = std::get_if<PutStoreEntry>(&action);
    if (const auto edit = put ? as_move_entry_edit(*put) : std::nullopt)
      count += count_of(edit->cancelled);
  }
  return count;
}

}  // namespace topickeeper

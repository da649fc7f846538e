#include "report/listing/reassignments.h"

#include <map>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/moves.h"
#include "report/text/plan.h"

namespace topickeeper {
namespace {

std::string owner_text(const MoveEntry& entry) {
  if (!entry.owner) return "(unknown)";
  return entry.owner->empty() ? "(none)" : printable(*entry.owner);
}

std::string recorded_entry_text(const RecordedMoves& recorded, const State& state) {
  const std::string topic = printable(recorded.topic);
  if (!recorded.entry) {
    return fmt::format("{}: its record is damaged or from a newer release: {}\n", topic,
                       printable(recorded.entry.error().message));
  }
  const MoveEntry& entry = *recorded.entry;
  const TopicState* live = find_in(state.topics, recorded.topic);
  const bool exists = live && same_topic(live->identity, entry.identity) != false;
  std::map<MoveStage, int> counts;
  std::string waiting;
  for (const Move& move : entry.moves) {
    const MoveStage stage = exists ? stage_of(move, *live) : MoveStage::diverged;
    ++counts[stage];
    if (stage != MoveStage::waiting) continue;
    waiting += fmt::format("  {}-{}: not started. from: {}. to: {}.\n", topic, move.partition,
                           join(move.from, ","), join(move.to, ","));
  }
  return fmt::format(
      "{}: owner: {}. throttle: {}. runner: {}. partitions: {} moved, {} moving, {} not "
      "started.\n{}",
      topic, owner_text(entry), throttle_text(entry.throttle),
      recorded.runner_alive ? "alive" : "stopped", counts[MoveStage::moved],
      counts[MoveStage::running], counts[MoveStage::waiting], waiting);
}

}  // namespace

std::string reassignment_list_text(const State& state) {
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

std::string recorded_moves_text(std::span<const RecordedMoves> recorded, const State& state) {
  std::string text = recorded.empty() ? "" : "\nMoves recorded by topickeeper:\n";
  for (const RecordedMoves& one : recorded) text += recorded_entry_text(one, state);
  return text;
}

std::string verification_text(std::span<const VerifiedMove> moves) {
  std::string text = "Status of partition reassignment:\n";
  for (const auto& [topic, move, status] : moves) {
    if (status == VerifiedMove::Status::not_active) {
      text += fmt::format(
          "There is no active reassignment of partition {}-{}, but replica set is {} rather than "
          "{}.\n",
          topic, move.partition, join(move.from, ","), join(move.to, ","));
    } else {
      text += fmt::format(
          "Reassignment of partition {}-{} is {}.\n", topic, move.partition,
          status == VerifiedMove::Status::completed ? "completed" : "still in progress");
    }
  }
  return text;
}

std::string proposal_text(const ReassignmentTargets& current, const ReassignmentTargets& proposed) {
  return fmt::format(
      "Current partition replica assignment\n{}\nProposed partition reassignment configuration\n{}",
      to_reassignment_file(current), to_reassignment_file(proposed));
}

std::string rollback_text(const ReassignmentTargets& current) {
  return fmt::format(
      "Current partition replica assignment\n\n{}\nSave this to use as the "
      "--reassignment-json-file option during rollback\n\n",
      to_reassignment_file(current));
}

}  // namespace topickeeper

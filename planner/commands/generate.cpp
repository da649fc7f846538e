#include "planner/commands/generate.h"

#include <algorithm>

#include "base/lookup.h"
#include "cluster/moves.h"
#include "cluster/store/entries.h"
#include "cluster/store/recorded_moves.h"
#include "planner/destinations.h"
#include "planner/placement/relocate.h"

namespace topickeeper {
namespace {

bool includes_targets(const ReassignmentTargets& all, const ReassignmentTargets& some) {
  for (const auto& [name, partitions] : some) {
    const auto* listed = find_in(all, name);
    for (const auto& [partition, replicas] : partitions) {
      const auto* found = listed ? find_in(*listed, partition) : nullptr;
      if (!found || found->value != replicas.value) return false;
    }
  }
  return true;
}

// Adds where the action's partitions were at first to `originals`, and to `resumed` too if an
// earlier run recorded that.
void add_originals(const Reassign& reassign, ReassignmentTargets& originals,
                   ReassignmentTargets& resumed) {
  const std::string& topic = reassign.topic;
  for (const auto* moves : {&reassign.moves, &reassign.moved, &reassign.postponed}) {
    for (const Move& move : *moves) originals[topic][move.partition] = {move.from};
  }
  if (!reassign.previous || !originals.contains(topic)) return;
  const MoveEntry recorded = decode_move_entry(*reassign.previous).value_or(MoveEntry());
  for (const Move& move : recorded.moves) {
    if (auto* original = find_in(originals[topic], move.partition))
      *original = resumed[topic][move.partition] = {move.from};
  }
}

}  // namespace

RequiredFacts facts_to_generate(const State& state, const PlanOptions& options) {
  return {.store_topic_entries = state.topics.contains(options.settings.store_topic),
          .cordoned = state.capabilities.is_kraft()};
}

ReassignmentTargets generate_targets(const std::vector<Located<std::string>>& topics,
                                     const std::set<BrokerId>& brokers, const State& state,
                                     const PlanOptions& options, Diagnostics& diagnostics) {
  const ExcludedBrokers excluded = excluded_brokers(state, options, {});
  for (const BrokerId id : brokers) {
    if (const Exclusion* why = find_in(excluded, id)) {
      diagnostics.push_back({Severity::warning,
                             {},
                             fmt::format("--broker-list: {}, so it gets no new replica",
                                         describe_exclusion(id, *why))});
    }
    if (!state.brokers.contains(id))
      diagnostics.push_back({.message = fmt::format("--broker-list: broker {} is not live", id)});
  }
  // As in Kafka's tool, only the listed topics count as load.
  const std::vector<BrokerId> allowed(brokers.begin(), brokers.end());
  ByName<Located<Assignment>> current;
  for (const auto& [name, where] : topics) {
    const TopicState* live = find_in(state.topics, name);
    if (live && !live->unreadable) {
      current[name] = {live->target_assignment(), where};
    } else {
      diagnostics.push_back(
          {Severity::error, where,
           fmt::format("topic '{}' {}", name, live ? "cannot be read" : "does not exist")});
    }
  }
  if (has_errors(diagnostics)) return {};
  RelocationRequest request{
      .live = state.brokers, .rebalance = true, .excluded = excluded, .cordoned = state.cordoned};
  for (const auto& [name, assignment] : current) {
    request.topics.push_back({.current = &assignment.value, .allowed = &allowed});
  }

  ReassignmentTargets targets;
  const std::vector<PlacementResult<Assignment>> placed = relocate(request).targets;
  auto result = placed.begin();
  for (const auto& [name, assignment] : current) {
    const PlacementResult<Assignment>& target = *result++;
    if (!target) {
      diagnostics.push_back(
          {Severity::error, assignment.where,
           fmt::format("'{}' cannot be placed: {}", name, target.error().message)});
      continue;
    }
    const Assignment& chosen = target->empty() ? assignment.value : *target;
    for (int partition = 0; partition < count_of(chosen); ++partition)
      targets[name][partition] = {chosen[partition]};
  }
  return targets;
}

State without_racks(State state) {
  for (auto& [id, broker] : state.brokers) broker.rack.clear();
  return state;
}

ReassignmentTargets current_targets(ReassignmentTargets targets, const State& state) {
  for (auto& [name, partitions] : targets) {
    const TopicState& live = state.topics.at(name);
    for (auto& [partition, replicas] : partitions) {
      replicas.value = live.assignment.at(partition);
      const Replicas adding = value_in(live.adding, partition).value_or(Replicas());
      std::erase_if(replicas.value, [&](BrokerId id) { return contains(adding, id); });
    }
    for (const MoveEntry& entry : move_entries_of(state, name)) {
      for (const Move& move : entry.moves) {
        if (auto* replicas = find_in(partitions, move.partition)) replicas->value = move.from;
      }
    }
  }
  return targets;
}

ReassignmentTargets with_queued_targets(ReassignmentTargets targets, const State& state) {
  for (auto& [name, partitions] : targets) {
    const TopicState* live = find_in(state.topics, name);
    const Location where = partitions.begin()->second.where;
    for (const MoveEntry& entry : move_entries_of(state, name)) {
      for (const Move& move : entry.moves) {
        if (live && stage_of(move, *live) == MoveStage::waiting)
          partitions.emplace(move.partition, Located<Replicas>{move.to, where});
      }
    }
  }
  return targets;
}

ReassignmentTargets planned_targets(const Plan& plan) {
  ReassignmentTargets targets;
  for (const Action& action : plan.actions()) {
    const auto* reassign = std::get_if<Reassign>(&action);
    if (!reassign) continue;
    for (const Move& move : reassign->moves) targets[reassign->topic][move.partition] = {move.to};
  }
  return targets;
}

ReassignmentTargets rollback_targets(const Plan& plan, const ReassignmentTargets& earlier) {
  ReassignmentTargets originals;
  ReassignmentTargets resumed;
  for (const ResourceChange& change : plan.changes) {
    if (change.kind == ChangeKind::remove) continue;
    for (const Action& action : change.actions) {
      if (const auto* reassign = std::get_if<Reassign>(&action))
        add_originals(*reassign, originals, resumed);
    }
  }
  if (resumed.empty() || !includes_targets(earlier, resumed)) return originals;
  for (const auto& [name, partitions] : earlier) {
    for (const auto& [partition, replicas] : partitions) originals[name][partition] = replicas;
  }
  return originals;
}

}  // namespace topickeeper

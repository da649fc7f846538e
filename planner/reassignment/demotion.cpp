#include "planner/reassignment/demotion.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "planner/commands/leader_election.h"

namespace topickeeper {
namespace {

// The partitions that the plan moves, with their targets. The runner elects their leaders itself.
ByName<std::map<int, Replicas>> moved_partitions(const Plan& plan) {
  ByName<std::map<int, Replicas>> moved;
  for (const Action& action : plan.actions()) {
    const auto* reassign = std::get_if<Reassign>(&action);
    if (!reassign) continue;
    for (const Move& move : reassign->moves) moved[reassign->topic][move.partition] = move.to;
  }
  return moved;
}

// Those that are being deleted, or have a refusal already.
std::set<ResourceKey> settled_resources(const Plan& plan) {
  std::set<ResourceKey> settled;
  for (const Refusal& refusal : plan.refusals) settled.insert(refusal.resource);
  for (const ResourceChange& change : plan.changes) {
    if (change.kind == ChangeKind::remove) settled.insert(change.resource);
  }
  return settled;
}

struct Handovers {
  std::vector<int> to_elect{};
  std::vector<std::string> kept{};  // partitions that a demoted broker goes on leading
};

Handovers find_handovers(const std::string& name, const std::map<int, Replicas>& moved,
                         const std::set<BrokerId>& demoted, const State& state) {
  Handovers found;
  const Assignment& assignment = state.topics.at(name).assignment;
  for (int partition = 0; partition < count_of(assignment); ++partition) {
    const Replicas* target = find_in(moved, partition);
    const Replicas& replicas = target ? *target : assignment[partition];
    if (replicas.empty()) continue;
    const bool leads = !target && demoted.contains(state.health_of(name, partition).leader);
    if (demoted.contains(replicas.front()) ||
        (leads && !can_elect_preferred(name, partition, state))) {
      found.kept.push_back(std::to_string(partition));
    } else if (leads) {
      found.to_elect.push_back(partition);
    }
  }
  return found;
}

void refuse_unknown_brokers(const State& state, std::set<BrokerId> unknown, Plan& plan) {
  std::erase_if(unknown, [&](BrokerId id) { return state.brokers.contains(id); });
  for (const auto& [name, topic] : state.topics) {
    for (const BrokerId id : state.down_brokers(topic.assignment)) unknown.erase(id);
  }
  for (const BrokerId id : unknown) {
    plan.refusals.push_back(
        {.rule = Rule::placement,
         .message =
             fmt::format("cannot demote broker {}: it is neither live nor in any assignment", id),
         .hint = "topickeeper brokers lists them",
         .key = std::to_string(id)});
  }
}

}  // namespace

Result<void> check_can_demote(const State& state) {
  const Features& features = state.capabilities.features;
  return features.check(Feature::elections).and_then([&] {
    return features.check(Feature::reassignments);
  });
}

void finish_demotion(const State& state, const PlanOptions& options,
                     const ByName<PlacementError>& pinned, Plan& plan) {
  if (options.demoted.empty() || !check_can_demote(state)) return;
  auto moved = moved_partitions(plan);
  const std::set<ResourceKey> settled = settled_resources(plan);
  refuse_unknown_brokers(state, options.demoted, plan);
  for (const auto& [name, topic] : state.topics) {
    // The store topic has too little traffic to matter.
    if (!options.scope.selects(name) || topic.deleting || settled.contains(topic_key(name)) ||
        name == options.settings.store_topic)
      continue;
    const auto [to_elect, kept] = find_handovers(name, moved[name], options.demoted, state);
    add_elections(name, to_elect, state, plan);
    if (kept.empty()) continue;
    const PlacementError why =
        value_in(pinned, name)
            .value_or(PlacementError{Rule::placement,
                                     "every other replica is out of sync or demoted too",
                                     "wait for one, or move the replicas with --drain"});
    plan.refusals.push_back(
        {topic_key(name),
         why.rule,
         fmt::format("a demoted broker goes on leading partition {} of '{}': {}",
                     join_some(kept, 20), name, why.message),
         why.hint,
         {},
         join(kept, ",")});
  }
}

}  // namespace topickeeper

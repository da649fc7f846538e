
#include "base/text.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {
namespace {

// The diff assumes that those moves have finished. One that has not started may never do so.
bool waits_for(const OthersMoves& others, const ResourceDiff& diff) {
  if (others.have_ended()) return false;
  Assignment without_waiting = diff.topic.live->target_assignment();
  for (const Move& move : others.waiting) without_waiting[move.partition] = move.from;
  return diff.topic.moves || diff.topic.grows || diff.deletes() ||
         replicas_differ(*diff.topic.spec, without_waiting);
}

}  // namespace

RuleViolations internal_topic(const ResourceDiff& diff, const RuleContext& context) {
  const PlanOptions& options = context.options;
  if (!options.is_internal(diff.resource.name)) return {};
  // The `reassign` command may move an internal topic's replicas, but may change nothing else.
  const bool only_moves = diff.topic.live && diff.topic.spec->assignment && !diff.topic.grows &&
                          diff.config_changes.empty();
  const bool by_command = options.consent.implied.contains(Rule::internal_moves);
  if (only_moves && by_command) return {};
  return {{fmt::format("'{}' is a reserved name, and is never created, changed or deleted",
                       diff.resource.name),
           by_command ? "" : "remove it from the manifest", diff.where}};
}

RuleViolations unreadable(const ResourceDiff& diff, const RuleContext& /*context*/) {
  if (!diff.unreadable) return {};
  return {{fmt::format("{} cannot be read: {}", diff.subject(), diff.unreadable->message),
           diff.unreadable->hint, diff.where}};
}

RuleViolations busy(const ResourceDiff& diff, const RuleContext& context) {
  const TopicState* live = diff.topic.live;
  if (!live) return {};
  const std::string& name = diff.resource.name;
  const auto down =
      diff.deletes() ? context.state.down_brokers(live->assignment) : std::vector<BrokerId>();
  if (live->deleting) {
    return {
        {fmt::format("'{}' is being deleted{}", name,
                     down.empty() ? "" : ", which waits because " + describe_down_brokers(down)),
         "run again once Kafka has finished", diff.where}};
  }
  if (!live->moving.empty() && (diff.topic.moves || diff.topic.grows || diff.deletes())) {
    return {{fmt::format("someone else is moving {} of '{}'",
                         counted(count_of(live->moving), "partition"), name),
             "run again once that move has finished", diff.where}};
  }
  if (const OthersMoves* others = find_in(context.resumption.others, name);
      others && waits_for(*others, diff)) {
    return {{fmt::format("'{}' is {}", name, others->describe()), others->advice(), diff.where}};
  }
  const UnfinishedMoves* ours = find_in(context.resumption.topics, name);
  if (ours && !ours->running.empty() && (diff.topic.moves || diff.deletes())) {
    return {{fmt::format("an earlier move of '{}' has to finish first", name),
             "run again once it has, or cancel it with reassign --cancel", diff.where}};
  }
  // A ZooKeeper controller waits for every replica to be deleted. KRaft does not.
  if (!down.empty() && !context.state.capabilities.is_kraft()) {
    return {{fmt::format("'{}' cannot be deleted while {}", name, describe_down_brokers(down)),
             "run again once every broker that holds it is back", diff.where}};
  }
  return {};
}

RuleViolations name_collision(const ResourceDiff& diff, const RuleContext& context) {
  const std::string& name = diff.resource.name;
  const std::string* other = find_in(context.collisions, name);
  if (!other) return {};
  return {{fmt::format("'{}' collides with '{}': Kafka does not tell '.' from '_'", name, *other),
           "choose another name", diff.where}};
}

RuleViolations incomplete(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.creates() || (context.options.lets_broker_place(*diff.topic.spec, context.state) &&
                          context.state.capabilities.features.has(Feature::default_counts)))
    return {};
  std::vector<std::string> missing;
  if (!diff.topic.partitions) missing.emplace_back("partitions");
  if (!diff.topic.replication_factor) missing.emplace_back("replicationFactor");
  if (missing.empty()) return {};
  return {{fmt::format("'{}' is new and has no {}, and the broker's default cannot be seen",
                       diff.resource.name, join(missing, " or ")),
           "state it on the topic, or under defaults in topickeeper.yaml", diff.where}};
}

RuleViolations partition_shrink(const ResourceDiff& diff, const RuleContext& /*context*/) {
  if (!diff.topic.shrinks()) return {};
  return {
      {fmt::format("'{}' has {} partitions and Kafka cannot reduce that to {}", diff.resource.name,
                   diff.topic.live_partitions(), *diff.topic.partitions),
       fmt::format("set partitions to {}, or migrate to a new topic", diff.topic.live_partitions()),
       diff.topic.where_partitions()}};
}

RuleViolations reduce_replication(const ResourceDiff& diff, const RuleContext& /*context*/) {
  if (!diff.topic.moves) return {};
  const Assignment before = diff.topic.live->target_assignment();
  const std::vector<int> after = diff.topic.replica_counts();
  for (size_t partition = 0; partition < before.size(); ++partition) {
    if (after[partition] >= count_of(before[partition])) continue;
    return {{fmt::format("'{}' would keep fewer copies of its records: replicationFactor {} -> {}",
                         diff.resource.name, before[partition].size(), after[partition]),
             "", diff.topic.where_replicas()}};
  }
  return {};
}

RuleViolations reduce_replication_on_resume(const ResourceDiff& diff, const ProposedMoves& proposed,
                                            const RuleContext& context) {
  for (const Move& move : proposed.moves) {
    if (!resumes_reduction(move, diff, context)) continue;
    return {
        {fmt::format("'{}' would keep fewer copies of its records: a recorded move takes "
                     "partition {} from {} to {}",
                     diff.resource.name, move.partition, to_string(move.from), to_string(move.to)),
         "", diff.where}};
  }
  return {};
}

bool resumes_reduction(const Move& move, const ResourceDiff& diff, const RuleContext& context) {
  const UnfinishedMoves* unfinished = find_in(context.resumption.topics, diff.resource.name);
  return move.to.size() < move.from.size() && unfinished && contains(unfinished->waiting, move);
}

}  // namespace topickeeper::checks

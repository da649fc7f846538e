#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/topic_name.h"
#include "planner/rules/checks.h"

namespace topickeeper::checks {

Objections internal_topic(const TopicDiff& diff, const RuleContext& context) {
  const PlanOptions& options = context.options;
  if (!options.is_internal(diff.spec.name)) return {};
  // `reassign` may move its replicas, and do nothing else.
  const bool only_moves =
      diff.live && diff.spec.assignment && !diff.grows && diff.config_changes.empty();
  if (only_moves && options.command_line_consents) return {};
  return {{fmt::format("'{}' is a reserved name, and is never created, changed or deleted",
                       diff.spec.name),
           options.command_line_consents ? "" : "remove it from the manifest", diff.spec.where}};
}

Objections unreadable(const TopicDiff& diff, const RuleContext& /*context*/) {
  if (!diff.live || diff.live->unreadable.empty() || diff.live->deleting) return {};
  return {{fmt::format("'{}' cannot be read: {}", diff.spec.name, diff.live->unreadable),
           "repair it or grant access, then run again", diff.spec.where}};
}

Objections busy(const TopicDiff& diff, const RuleContext& context) {
  const TopicState* live = diff.live;
  if (!live) return {};
  const std::string& name = diff.spec.name;
  const auto down =
      diff.deletes ? context.state.down_brokers(live->assignment) : std::vector<BrokerId>();
  if (live->deleting) {
    return {{fmt::format("'{}' is being deleted{}", name,
                         down.empty() ? "" : ", which waits because " + describe_down(down)),
             "run again once Kafka has finished", diff.spec.where}};
  }
  if (!live->moving.empty() && (diff.moves || diff.grows || diff.deletes)) {
    return {{fmt::format("someone else is moving {} of '{}'",
                         counted(count_of(live->moving), "partition"), name),
             "run again once that move has finished", diff.spec.where}};
  }
  const Unfinished* ours = find_in(context.resumption.topics, name);
  if (ours && !ours->running.empty() && (diff.moves || diff.deletes)) {
    return {{fmt::format("an earlier move of '{}' has to finish first", name),
             "run again once it has", diff.spec.where}};
  }
  if (!down.empty()) {
    return {{fmt::format("'{}' cannot be deleted while {}", name, describe_down(down)),
             "run again once every broker that holds it is back", diff.spec.where}};
  }
  return {};
}

Objections name_collision(const TopicDiff& diff, const RuleContext& context) {
  const std::string& name = diff.spec.name;
  const std::string* other = find_in(context.collisions, name);
  if (!other) return {};
  return {{fmt::format("'{}' collides with '{}': Kafka does not tell '.' from '_'", name, *other),
           "choose another name", diff.spec.where}};
}

Objections incomplete(const TopicDiff& diff, const RuleContext& context) {
  if (!diff.creates || context.options.lets_broker_place(diff.spec, context.state)) return {};
  std::vector<std::string> missing;
  if (!diff.partitions) missing.emplace_back("partitions");
  if (!diff.replication_factor) missing.emplace_back("replicationFactor");
  if (missing.empty()) return {};
  return {{fmt::format("'{}' is new and has no {}, and the broker's default cannot be seen",
                       diff.spec.name, join(missing, " or ")),
           "state it on the topic, or under defaults in topickeeper.yaml", diff.spec.where}};
}

Objections partition_shrink(const TopicDiff& diff, const RuleContext& /*context*/) {
  if (!diff.shrinks()) return {};
  return {{fmt::format("'{}' has {} partitions and Kafka cannot reduce that to {}", diff.spec.name,
                       diff.live_partitions(), *diff.partitions),
           fmt::format("set partitions to {}, or migrate to a new topic", diff.live_partitions()),
           diff.where_partitions()}};
}

Objections reduce_replication(const TopicDiff& diff, const RuleContext& /*context*/) {
  if (!diff.moves) return {};
  const Assignment before = diff.live->settled_assignment();
  const std::vector<int> after = diff.replica_counts();
  for (size_t partition = 0; partition < before.size(); ++partition) {
    if (after[partition] >= count_of(before[partition])) continue;
    return {{fmt::format("'{}' would keep fewer copies of its records: replicationFactor {} -> {}",
                         diff.spec.name, before[partition].size(), after[partition]),
             "", diff.where_replicas()}};
  }
  return {};
}

}  // namespace topickeeper::checks

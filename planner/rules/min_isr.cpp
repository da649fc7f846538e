
#include "base/text.h"
#include "cluster/resources/entities.h"
#include "planner/rules/checks.h"

// A change is refused only if it opens or widens a gap between min.insync.replicas and the
// replication factor. A topic that already has such a gap can still be changed in other ways.
namespace topickeeper::checks {
namespace {

constexpr std::string_view min_isr_key = "min.insync.replicas";
constexpr std::string_view min_isr_consequence =
    "acks=all writes then fail, or from Kafka 3.7 are accepted with fewer copies than that";

int fewest_replicas(const Assignment& assignment) {
  return count_of(*std::ranges::min_element(assignment, {}, &Replicas::size));
}

RuleViolation gap_on(const ResourceDiff& diff, int64_t required, int replicas) {
  return {fmt::format("{} would have min.insync.replicas {} with a replication factor of {}: {}",
                      diff.subject(), required, replicas, min_isr_consequence),
          "lower min.insync.replicas or raise replicationFactor", diff.where_config(min_isr_key)};
}

// The lowest min.insync.replicas that a new topic can get, wherever it is placed.
int64_t required_of_new_topic(const TopicSpec& spec, const EffectiveConfig& config,
                              const State& state) {
  if (spec.assignment) return config.min_in_sync(brokers_in(spec.assignment->value));
  if (config.overrides.contains(min_isr_key)) return config.min_in_sync(std::array{no_leader});
  std::optional<int64_t> least;
  for (const auto& [id, broker] : state.brokers) {
    if (spec.brokers && !contains(spec.brokers->value, id)) continue;
    const int64_t required = config.min_in_sync(std::array{id});
    least = std::min(least.value_or(required), required);
  }
  return least.value_or(1);
}

const ResourceDiff* approved_change(const std::string& topic, const RuleContext& context) {
  const auto& approved = context.approved_topics;
  const auto found = std::ranges::lower_bound(
      approved, topic, {},
      [](const ResourceDiff* diff) -> const auto& { return diff->resource.name; });
  return found != approved.end() && (*found)->resource.name == topic ? *found : nullptr;
}

}  // namespace

RuleViolations min_isr(const ResourceDiff& diff, const RuleContext& context) {
  const TopicDiff& topic = diff.topic;
  if (!diff.kind || !topic.replication_factor) return {};
  const EffectiveConfig after{diff.config_after, context.defaults_after};
  if (diff.creates()) {
    const int64_t required = required_of_new_topic(*topic.spec, after, context.state);
    if (required <= *topic.replication_factor) return {};
    return {gap_on(diff, required, *topic.replication_factor)};
  }

  const Assignment assignment = topic.live->target_assignment();
  const int replicas = std::ranges::min(topic.replica_counts());
  const bool changes_key = diff.changes_config(min_isr_key);
  if (!changes_key && replicas >= fewest_replicas(assignment)) return {};
  const std::vector<BrokerId> brokers = brokers_in(assignment);
  const int64_t gap_today =
      EffectiveConfig{diff.config_before, context.state.defaults}.min_in_sync(brokers) -
      fewest_replicas(assignment);
  const int64_t required = after.min_in_sync(brokers);
  if (required - replicas > std::max<int64_t>(gap_today, 0))
    return {gap_on(diff, required, replicas)};

  // An unknown default is assumed to be as high as the number of brokers.
  const auto is_unknown = [&](BrokerId id) { return !after.on(id, min_isr_key); };
  if (!changes_key || std::ranges::none_of(brokers, is_unknown) ||
      count_of(context.state.brokers) - replicas <= std::max<int64_t>(gap_today, 0))
    return {};
  return {{fmt::format("{} would get the brokers' min.insync.replicas, which cannot be seen and "
                       "may be above its replication factor of {}",
                       diff.subject(), replicas),
           "declare min.insync.replicas on the topic", diff.where}};
}

RuleViolations min_isr_default(const ResourceDiff& diff, const RuleContext& context) {
  if (!diff.changes_config(min_isr_key)) return {};
  const auto only = broker_id_of(diff.resource);
  std::vector<std::string> affected;
  for (const auto& [name, topic] : context.state.topics) {
    const ResourceDiff* change = approved_change(name, context);
    if (topic.assignment.empty() || topic.deleting || (change && change->deletes())) continue;
    const ConfigMap& overrides = change ? change->config_after : topic.config;
    const Assignment assignment = topic.target_assignment();
    std::vector<BrokerId> brokers = brokers_in(assignment);
    std::erase_if(brokers, [&](BrokerId id) { return only && id != *only; });
    const int64_t before = EffectiveConfig{overrides, context.state.defaults}.min_in_sync(brokers);
    const int64_t after = EffectiveConfig{overrides, context.defaults_after}.min_in_sync(brokers);
    const int replicas =
        change ? std::ranges::min(change->topic.replica_counts()) : fewest_replicas(assignment);
    if (after > before && after > replicas) affected.push_back(name);
  }
  if (affected.empty()) return {};
  return {{fmt::format("on {}, min.insync.replicas would be above the replication factor of {}: {}",
                       diff.subject(), join_some(affected), min_isr_consequence),
           "give those topics more replicas, or a min.insync.replicas of their own", diff.where}};
}

RuleViolations min_isr_on_destination(const ResourceDiff& diff, const ProposedMoves& proposed,
                                      const RuleContext& context) {
  const EffectiveConfig config{diff.config_after, context.defaults_after};
  for (const Move& move : proposed.moves) {
    const int64_t required = config.min_in_sync(move.to);
    if (required > count_of(move.to) &&
        (required > config.min_in_sync(move.from) || resumes_reduction(move, diff, context)))
      return {gap_on(diff, required, count_of(move.to))};
  }
  return {};
}

}  // namespace topickeeper::checks

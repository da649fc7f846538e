#include "planner/diff.h"

#include "base/text.h"

namespace topickeeper {

ConfigMap wanted_config(const DesiredConfig& desired, const ConfigMap& live,
                        std::span<const std::string> ignored) {
  ConfigMap wanted;
  for (const auto& [key, declared] : desired.values) wanted.emplace(key, declared.value);
  for (const auto& [key, value] : live) {
    if (wanted.contains(key) || desired.removals.contains(key)) continue;
    const bool kept = desired.mode == DesiredConfig::Mode::merge || is_throttle_config(key) ||
                      matches_any_glob(desired.ignored, key) || matches_any_glob(ignored, key);
    if (kept) wanted.emplace(key, value);
  }
  return wanted;
}

bool replicas_differ(const TopicSpec& spec, const Assignment& live) {
  for (size_t partition = 0; partition < live.size(); ++partition) {
    const Replicas& replicas = live[partition];
    if (spec.assignment) {
      const Assignment& declared = spec.assignment->value;
      if (partition < declared.size() && replicas != declared[partition]) return true;
    }
    if (spec.replication_factor && count_of(replicas) != spec.replication_factor->value)
      return true;
    const auto is_unlisted = [&](BrokerId id) { return !contains(spec.brokers->value, id); };
    if (spec.brokers && std::ranges::any_of(replicas, is_unlisted)) return true;
  }
  return false;
}

std::vector<int> TopicDiff::replica_counts() const {
  std::vector<int> counts;
  for (const Replicas& replicas : live->target_assignment()) {
    int declared = spec->replication_factor ? spec->replication_factor->value : count_of(replicas);
    if (spec->assignment && counts.size() < spec->assignment->value.size())
      declared = count_of(spec->assignment->value[counts.size()]);
    counts.push_back(moves ? declared : count_of(replicas));
  }
  return counts;
}

Location TopicDiff::where_partitions() const {
  return spec->partitions ? spec->partitions->where : spec->where;
}

Location TopicDiff::where_replicas() const {
  if (spec->assignment) return spec->assignment->where;
  if (spec->brokers) return spec->brokers->where;
  return spec->replication_factor ? spec->replication_factor->where : spec->where;
}

bool ResourceDiff::changes_config(std::string_view key) const {
  return std::ranges::find(config_changes, key, &ConfigChange::key) != config_changes.end();
}

Location ResourceDiff::where_config(std::string_view key) const {
  const auto* value = topic.spec ? find_in(declared.values, key) : nullptr;
  return value ? value->where : where;
}

std::string subject_of(const ResourceKey& resource) {
  return resource.kind == ResourceKind::topic ? "'" + resource.name + "'" : to_string(resource);
}

std::string describe_drift(const ResourceDiff& diff) {
  if (diff.creates()) return "it does not exist";
  if (diff.deletes()) return "it still exists";
  const TopicDiff& topic = diff.topic;
  std::vector<std::string> parts;
  if (topic.grows || topic.shrinks())
    parts.push_back(fmt::format("partitions {} -> {}", topic.live_partitions(), *topic.partitions));
  if (topic.moves) parts.emplace_back("its replicas are not as declared");
  for (const ConfigChange& change : diff.config_changes) {
    parts.push_back(fmt::format("{} {} -> {}", change.key, change.from.value_or("unset"),
                                change.to.value_or("unset")));
  }
  return join(parts, ", ");
}

}  // namespace topickeeper

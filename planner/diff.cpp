#include "planner/diff.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

std::optional<int> declared_or(const std::optional<Located<int>>& declared,
                               std::optional<int> otherwise) {
  return declared ? declared->value : otherwise;
}

}  // namespace

ConfigMap wanted_config(const DesiredConfig& desired, const ConfigMap& live,
                        const Settings& settings) {
  ConfigMap wanted;
  for (const auto& [key, declared] : desired.values) wanted.emplace(key, declared.value);
  for (const auto& [key, value] : live) {
    if (wanted.contains(key) || desired.removals.contains(key)) continue;
    const bool kept = desired.mode == DesiredConfig::Mode::merge || is_throttle_config(key) ||
                      matches_any_glob(desired.ignored, key) ||
                      matches_any_glob(settings.ignore_configs, key);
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
    const auto strays = [&](BrokerId id) { return !contains(spec.brokers->value, id); };
    if (spec.brokers && std::ranges::any_of(replicas, strays)) return true;
  }
  return false;
}

int TopicDiff::live_partitions() const { return live ? count_of(live->assignment) : 0; }

std::vector<int> TopicDiff::replica_counts() const {
  std::vector<int> counts;
  for (const Replicas& replicas : live->settled_assignment()) {
    const bool listed = spec.assignment && counts.size() < spec.assignment->value.size();
    const int declared = listed ? count_of(spec.assignment->value[counts.size()])
                                : *declared_or(spec.replication_factor, count_of(replicas));
    counts.push_back(moves ? declared : count_of(replicas));
  }
  return counts;
}

bool TopicDiff::shrinks() const { return partitions && *partitions < live_partitions(); }

bool TopicDiff::changes_anything() const {
  return creates || deletes || grows || moves || shrinks() || !config_changes.empty();
}

Location TopicDiff::where_partitions() const {
  return spec.partitions ? spec.partitions->where : spec.where;
}

Location TopicDiff::where_replicas() const {
  if (spec.assignment) return spec.assignment->where;
  if (spec.brokers) return spec.brokers->where;
  return spec.replication_factor ? spec.replication_factor->where : spec.where;
}

Location TopicDiff::where_config(std::string_view key) const {
  const auto* declared = find_in(spec.config.values, key);
  return declared ? declared->where : spec.where;
}

TopicDiff diff_topic(const TopicSpec& spec, const State& state, const Settings& settings) {
  TopicDiff diff{spec, find_in(state.topics, spec.name)};
  const TopicState* live = diff.live;
  if (spec.presence != Presence::present) {
    diff.deletes = spec.presence == Presence::absent && live;
    return diff;
  }
  if (!live) {
    diff.creates = true;
    diff.partitions = declared_or(spec.partitions, settings.defaults.partitions);
    diff.replication_factor =
        declared_or(spec.replication_factor, settings.defaults.replication_factor);
    if (state.abilities.places_replicas) {
      if (!diff.partitions) diff.partitions = state.defaults.partitions;
      if (!diff.replication_factor) diff.replication_factor = state.defaults.replication_factor;
    }
    diff.config = wanted_config(spec.config, {}, settings);
    return diff;
  }
  if (!live->unreadable.empty() || live->assignment.empty()) return diff;

  // A partition in mid-move is judged by where it is going.
  const Assignment settled = live->moving.empty() ? Assignment() : live->settled_assignment();
  const Assignment& assignment = live->moving.empty() ? live->assignment : settled;
  diff.partitions = declared_or(spec.partitions, count_of(assignment));
  diff.replication_factor = declared_or(spec.replication_factor, count_of(assignment.front()));
  diff.grows = *diff.partitions > count_of(assignment);
  diff.moves = replicas_differ(spec, assignment);
  const auto alike = [](const auto& declared, const auto& stored) {
    return declared.first == stored.first && declared.second.value == stored.second;
  };
  // Nearly every topic is just as declared.
  if (!std::ranges::equal(spec.config.values, live->config, alike)) {
    diff.config_changes =
        diff_configs(live->config, wanted_config(spec.config, live->config, settings));
  }
  if (diff.changes_anything()) diff.config = with_changes(live->config, diff.config_changes);
  return diff;
}

std::string describe_drift(const TopicDiff& diff) {
  if (diff.creates) return "it does not exist";
  if (diff.deletes) return "it still exists";
  std::vector<std::string> parts;
  if (diff.grows || diff.shrinks()) {
    parts.push_back(fmt::format("partitions {} -> {}", diff.live_partitions(), *diff.partitions));
  }
  if (diff.moves) parts.emplace_back("its replicas are not as declared");
  for (const ConfigChange& change : diff.config_changes) {
    parts.push_back(fmt::format("{} {} -> {}", change.key, change.from.value_or("unset"),
                                change.to.value_or("unset")));
  }
  return join(parts, ", ");
}

}  // namespace topickeeper

#include "planner/reassignment/leftovers.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"
#include "cluster/store/recorded_moves.h"
#include "cluster/store/throttles.h"
#include "planner/pauses.h"

namespace topickeeper {

bool lists_throttled_replicas(const ConfigMap& config) {
  return std::ranges::any_of(config, [](const auto& entry) {
    return entry.first.ends_with(".throttled.replicas") && contains(entry.second, ':');
  });
}

std::vector<ResourceKey> leftover_throttles(const State& state, int64_t now) {
  // A runner that is alive restores throttles itself, and a damaged entry may need any of them.
  const std::vector<RecordedMoves> recorded = recorded_moves(state, now);
  if (std::ranges::any_of(recorded,
                          [](const RecordedMoves& one) { return one.runner_alive || !one.entry; }))
    return {};
  const ThrottlesInUse in_use = throttles_in_use(recorded, state);
  std::vector<ResourceKey> leftover = throttled_resources(state);
  std::erase_if(leftover, [&](const ResourceKey& resource) { return in_use.includes(resource); });
  return leftover;
}

void restore_leftover_throttles(const Desired& desired, const State& state,
                                const PlanOptions& options, Plan& plan) {
  const Pauses pauses(state, options);
  for (const ResourceKey& resource : leftover_throttles(state, options.now)) {
    const TopicSpec* spec =
        resource.kind == ResourceKind::topic ? desired.find(resource.name) : nullptr;
    if (pauses.is_paused(resource, spec)) continue;
    if (auto writes = restore_throttles(resource, state)) {
      plan.add(RestoreThrottles{resource, std::move(*writes)});
    } else {
      plan.warnings.push_back(
          {resource, "a throttle of an earlier move is still set: " + writes.error().message});
    }
  }
}

void remove_lapsed_heartbeats(const State& state, const PlanOptions& options, Plan& plan) {
  for (const auto& [id, until] : heartbeats(state)) {
    const ResourceKey key = heartbeat_entry_key(id);
    // A runner that is only late may still renew its heartbeat.
    if (options.now >= until + heartbeat_lifetime.count())
      plan.store_updates.push_back({{key, state.store_entries.at(key.name)}});
  }
}

std::vector<Warning> unexplained_moves(const Desired& desired, const State& state,
                                       const PlanOptions& options) {
  std::vector<Warning> warnings;
  const ByName<std::string> elsewhere = state.store_topic_entries.value_or(ByName<std::string>());
  for (const auto& [item, data] : entries_in(elsewhere, move_entries)) {
    const std::string name(topic_of_move_item(item));
    if (!options.scope.selects(name)) continue;
    warnings.push_back({topic_key(name), fmt::format("a move of '{}' was begun through the Admin "
                                                     "API; finish it with apply --bootstrap-server",
                                                     name)});
  }
  const bool may_move_any = options.moves_any_topic();
  for (const auto* live : options.scope.changed_topics_in(state)) {
    const auto& [name, topic] = *live;
    if (!lists_throttled_replicas(topic.config) || !topic.moving.empty() ||
        !(may_move_any || desired.find(name)) || !options.scope.selects(name))
      continue;
    const std::string entry = throttle_entry_key(topic_key(name)).name;
    if (state.store_entries.contains(entry) || elsewhere.contains(entry)) continue;
    const bool has_other_store =
        state.capabilities.uses_zookeeper && state.capabilities.validates_configs;
    warnings.push_back(
        {topic_key(name),
         fmt::format("'{}' has replication throttles that no move explains; {}remove them, and the "
                     "brokers' rates, with configs --alter --delete-config",
                     name, has_other_store ? "finish the move with apply --zookeeper, or " : "")});
  }
  return warnings;
}

}  // namespace topickeeper

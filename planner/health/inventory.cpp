#include "planner/health/inventory.h"

#include <algorithm>
#include <array>

#include "base/lookup.h"
#include "planner/ownership.h"

namespace topickeeper {
namespace {

std::vector<std::string> ordinary_topics(const State& state, const PlanOptions& options) {
  std::vector<std::string> names;
  for (const auto& [name, topic] : state.topics) {
    if (!options.is_internal(name) && !topic.deleting) names.push_back(name);
  }
  return names;
}

std::optional<std::string> owner_of(const std::string& name, const State& state) {
  const auto recorded = recorded_owner(topic_key(name), state);
  if (recorded && *recorded) return *recorded;
  if (auto elsewhere = owner_in_store_topic(topic_key(name), state)) return elsewhere;
  if (!recorded || state.store_denied || !state.store_topic_entries) return std::nullopt;
  return "";
}

std::optional<int64_t> total_bytes(const std::string& name, const State& state) {
  const auto* partitions = find_in(state.sizes, name);
  if (!partitions || std::ranges::any_of(*partitions, &ReplicaSizes::empty)) return std::nullopt;
  int64_t total = 0;
  for (const ReplicaSizes& replicas : *partitions) {
    for (const auto& [id, bytes] : replicas) total += bytes;
  }
  return total;
}

TopicSummary summarise_topic(const std::string& name, const State& state) {
  const TopicUsage usage = value_in(state.usage, name).value_or(TopicUsage());
  TopicSummary topic{name, owner_of(name, state), total_bytes(name, state), usage.records,
                     usage.active_groups};
  if (topic.groups) {
    topic.groups->insert(topic.groups->end(), usage.stopped_groups.begin(),
                         usage.stopped_groups.end());
    std::ranges::sort(*topic.groups);
  }
  return topic;
}

// Nothing if the figure is unknown.
template <typename Figure>
std::optional<bool> passes(bool is_filtered, const std::optional<Figure>& figure) {
  if (!is_filtered) return true;
  return figure ? std::optional(*figure == Figure()) : std::nullopt;
}

}  // namespace

RequiredFacts facts_for_inventory(const State& state, const PlanOptions& options) {
  const std::vector<std::string> names = ordinary_topics(state, options);
  return {.usage = names,
          .sizes = names,
          .store_topic_entries = state.topics.contains(options.settings.store_topic)};
}

Inventory take_inventory(const State& state, const PlanOptions& options, InventoryFilters filters) {
  Inventory inventory;
  for (const std::string& name : ordinary_topics(state, options)) {
    TopicSummary topic = summarise_topic(name, state);
    const std::array verdicts = {passes(filters.unowned, topic.owner),
                                 passes(filters.empty, topic.records),
                                 passes(filters.unread, topic.groups)};
    if (contains(verdicts, false)) continue;
    if (contains(verdicts, std::nullopt)) {
      inventory.undecided.push_back(name);
    } else {
      inventory.topics.push_back(std::move(topic));
    }
  }
  return inventory;
}

}  // namespace topickeeper

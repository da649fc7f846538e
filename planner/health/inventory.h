#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/state.h"
#include "planner/options.h"

namespace topickeeper {

// An unset figure is unknown.
struct TopicSummary {
  std::string name{};
  std::optional<std::string> owner{};  // empty if it has none
  std::optional<int64_t> bytes{};      // of all its replicas
  std::optional<int64_t> records{};
  std::optional<std::vector<std::string>> groups{};  // that read it, or have offsets on it
};

// A topic is listed if it is known to pass every filter that is set.
struct InventoryFilters {
  bool unowned = false;
  bool empty = false;
  bool unread = false;
};

struct Inventory {
  std::vector<TopicSummary> topics{};
  std::vector<std::string> undecided{};  // left out only because a figure is unknown
};

// Internal topics are left out, since they look unused and must never be deleted.
RequiredFacts facts_for_inventory(const State& state, const PlanOptions& options);
Inventory take_inventory(const State& state, const PlanOptions& options, InventoryFilters filters);

}  // namespace topickeeper

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/state.h"
#include "planner/options.h"

namespace topickeeper {

enum class BrokerState { up, down, cordoned, draining };

std::string_view to_string(BrokerState state);

struct ReplicaSize {
  std::string topic{};
  int partition = 0;
  int64_t bytes = 0;

  bool operator==(const ReplicaSize&) const = default;
};

// An unset figure is unknown.
struct BrokerSummary {
  BrokerId id = 0;
  std::string rack{};
  BrokerState state = BrokerState::up;
  int replicas = 0;
  std::optional<int> leaders{};
  int preferred_leaders = 0;
  std::optional<int64_t> bytes{};
  std::optional<int64_t> capacity{};
  std::vector<ReplicaSize> largest{};

  bool operator==(const BrokerSummary&) const = default;
};

// `largest` is how many of its largest replicas to list for each broker.
RequiredFacts facts_to_summarise(const State& state, const PlanOptions& options, int largest = 0);
std::vector<BrokerSummary> summarise_brokers(const State& state, const PlanOptions& options,
                                             int largest = 0);

}  // namespace topickeeper

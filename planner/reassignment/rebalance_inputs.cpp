#include "planner/reassignment/rebalance_inputs.h"

#include <algorithm>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

// The topics for which `is_known` fails in some partition.
template <typename IsKnown>
std::vector<std::string> topics_lacking(const RelocationRequest& request, IsKnown is_known) {
  std::vector<std::string> names;
  for (const ExistingTopic& topic : request.topics) {
    for (int partition = 0; partition < count_of(*topic.current); ++partition) {
      if (is_known(topic, partition)) continue;
      names.emplace_back(topic.name);
      break;
    }
  }
  return names;
}

std::string some_quoted(const std::vector<std::string>& names) {
  return join_some(transformed(names, [](const std::string& name) { return "'" + name + "'"; }));
}

void pin_unknown_sizes(const State& state, RelocationRequest& request,
                       std::vector<std::string>& warnings) {
  const std::vector<std::string> unknown =
      topics_lacking(request, [&](const ExistingTopic& topic, int partition) {
        return topic.pinned || state.bytes_of(topic.name, partition).has_value();
      });
  if (unknown.empty()) return;
  for (ExistingTopic& topic : request.topics) {
    const std::vector<BrokerId> brokers = brokers_in(*topic.current);
    const bool must_move = topic.replication_factor || topic.allowed ||
                           std::ranges::find_first_of(brokers, request.drained) != brokers.end();
    if (!must_move && std::ranges::binary_search(unknown, topic.name, std::less<>()))
      topic.pinned = true;
  }
  warnings.push_back(
      fmt::format("the size of some partitions of {} is unknown, so they count for nothing",
                  some_quoted(unknown)));
}

void add_capacities(const State& state, RelocationRequest& request,
                    std::vector<std::string>& warnings) {
  std::vector<std::string> unknown;
  for (const auto& [id, broker] : state.brokers) {
    if (const auto capacity = state.disk_of(id)->capacity) {
      request.capacities[id] = std::max<int64_t>(*capacity, 1);
    } else if (!request.drained.contains(id)) {
      unknown.push_back(std::to_string(id));
    }
  }
  if (unknown.empty()) return;
  request.capacities.clear();
  warnings.push_back(fmt::format(
      "the capacity of broker {} is unknown, so every broker gets the same bytes and maxDiskUse "
      "is not checked there; --load-file can give capacities",
      join_some(unknown)));
}

void check_traffic(RelocationRequest& request, std::vector<std::string>& warnings) {
  const auto lacking = [&](std::optional<int64_t> PartitionTraffic::*figure) {
    return topics_lacking(request, [&](const ExistingTopic& topic, int partition) {
      const auto* traffic = topic.traffic ? find_in(*topic.traffic, partition) : nullptr;
      return traffic && traffic->*figure;
    });
  };
  const auto has_traffic = [](const ExistingTopic& topic) { return topic.traffic != nullptr; };
  if (std::ranges::none_of(request.topics, has_traffic)) {
    request.goal.objective = Objective::disk;
    warnings.emplace_back(
        "traffic is unknown, so only the disks are balanced; it comes from --sample, on a live "
        "cluster or when a snapshot is taken, or from --load-file");
  } else if (const auto names = lacking(&PartitionTraffic::in); !names.empty()) {
    warnings.push_back(
        fmt::format("the traffic of some partitions of {} is unknown, so only their size counts",
                    some_quoted(names)));
  } else if (const auto unread = lacking(&PartitionTraffic::out); !unread.empty()) {
    warnings.push_back(fmt::format(
        "what consumers read of {} is unknown, so only replication counts as their bytes out",
        some_quoted(unread)));
  }
}

}  // namespace

PlacementResult<std::vector<std::string>> set_rebalance_goal(const State& state,
                                                             const PlanOptions& options,
                                                             RelocationRequest& request) {
  const RebalanceSettings& settings = options.settings.rebalance;
  request.goal = {settings.by, settings.tolerance, options.rebalance_trigger};
  std::vector<std::string> warnings;
  if (settings.by == Objective::count) return warnings;

  std::vector<BrokerId> silent = keys_of(state.brokers);
  std::erase_if(silent, [&](BrokerId id) { return state.disks.contains(id); });
  if (!silent.empty()) {
    return tl::unexpected(PlacementError{
        Rule::unreadable, fmt::format("the sizes on broker {} are unknown", join(silent, ", ")),
        "they need a connection to the brokers and Describe on the cluster; --rebalance-by count "
        "works without them"});
  }
  pin_unknown_sizes(state, request, warnings);
  add_capacities(state, request, warnings);
  if (settings.by == Objective::load) check_traffic(request, warnings);
  return warnings;
}

}  // namespace topickeeper

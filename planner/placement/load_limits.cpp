#include "planner/placement/load_limits.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/text.h"
#include "base/units.h"

namespace topickeeper::placement {
namespace {

constexpr const char* too_large = "partitions that are too large for any one move or swap to help";

class LimitFinder {
 public:
  LimitFinder(const Balancing& balancing, const LoadModel& model, const CopyBudget& budget)
      : request_(balancing.request),
        index_(balancing.index),
        placements_(balancing.placements),
        model_(model),
        budget_(budget),
        movable_(index_.size()) {
    for (const PartitionPlacement& placement : placements_) {
      for (const int broker : placement.movable) movable_[broker].push_back(&placement);
    }
  }

  std::vector<std::string> describe() const {
    std::map<std::string, double> crowded_racks;
    std::map<std::string, std::vector<std::string>> brokers_by_cause;
    for (int broker = 0; broker < index_.size(); ++broker) {
      if (!model_.has_target(broker) || model_.share_of_cluster(broker) < 1) continue;
      const std::string& rack = request_.live.at(index_.id(broker)).rack;
      const double crowding = model_.share_of_rack(broker) / model_.share_of_cluster(broker);
      if (crowding > 1 + request_.goal.tolerance && !rack.empty()) crowded_racks[rack] = crowding;
      if (surplus(broker) > slack(broker))
        brokers_by_cause[cause_of_surplus(broker)].push_back(std::to_string(index_.id(broker)));
    }
    std::vector<std::string> limits;
    limits.reserve(crowded_racks.size() + brokers_by_cause.size());
    for (const auto& [rack, crowding] : crowded_racks) {
      limits.push_back(fmt::format(
          "rack spread limits the balance: the brokers of rack '{}' have to hold {:.2f} times "
          "their share of the bytes, until that rack gets more brokers or disks",
          rack, crowding));
    }
    for (const auto& [cause, brokers] : brokers_by_cause) {
      const bool is_one = brokers.size() == 1;
      limits.push_back(fmt::format(
          "{} {} {} more than {} above {} share of the bytes, because of {}",
          is_one ? "broker" : "brokers", join_some(brokers, 10), is_one ? "stays" : "stay",
          rough_percentage(request_.goal.tolerance), is_one ? "its" : "their", cause));
    }
    return limits.empty() ? describe_deficits() : limits;
  }

 private:
  // For when no broker with too much explains them.
  std::vector<std::string> describe_deficits() const {
    std::vector<std::string> limits;
    for (int to = 0; to < index_.size() && limits.size() < 10; ++to) {
      if (!model_.has_target(to) || -surplus(to) <= slack(to)) continue;
      std::string_view cause = too_large;
      if (static_cast<double>(budget_.room_on(to)) < -surplus(to)) cause = "maxDiskUse";
      if (static_cast<double>(budget_.left()) < -surplus(to)) cause = "--max-bytes";
      limits.push_back(
          fmt::format("broker {} stays more than {} below its share of the bytes, because of {}",
                      index_.id(to), rough_percentage(request_.goal.tolerance), cause));
    }
    return limits;
  }

  double surplus(int broker) const {
    return static_cast<double>(model_.of_broker(broker)[disk_measure]) -
           model_.share_of_rack(broker);
  }

  double slack(int broker) const {
    return request_.goal.tolerance * model_.share_of_rack(broker) + 1;
  }

  std::string cause_of_surplus(int broker) const {
    const double most = model_.share_of_rack(broker) + slack(broker);
    if (static_cast<double>(model_.immovable_bytes(broker)) > most || movable_[broker].empty())
      return "topics that may not move, such as paused, internal or explicitly placed ones";
    const PartitionPlacement& largest =
        **std::ranges::max_element(movable_[broker], {}, &PartitionPlacement::bytes);
    if (static_cast<double>(largest.bytes) > most) {
      return fmt::format("one huge partition, {}-{} ({})", request_.topics[largest.topic].name,
                         largest.partition, rough_size(largest.bytes));
    }
    return std::string(blocking_constraint(broker).value_or(std::string_view(too_large)));
  }

  // Looks at the transfers that would have helped, and says what stopped those that came closest.
  std::optional<std::string_view> blocking_constraint(int from) const {
    std::optional<std::string_view> blocking;
    for (int to = 0; to < index_.size(); ++to) {
      if (!model_.has_target(to) || surplus(to) >= 0) continue;
      for (const PartitionPlacement* placement : movable_[from]) {
        const auto bytes = static_cast<double>(placement->bytes);
        if (placement->bytes == 0 || surplus(to) + bytes > slack(to) ||
            placement->has_replica_on(to))
          continue;
        if (const auto broken = broken_constraint({index_.racks(), *placement, from, to})) {
          if (!blocking) blocking = broken;
        } else if (auto limit =
                       broken_constraint({index_.racks(), *placement, from, to, &budget_})) {
          return limit;
        }
      }
    }
    return blocking;
  }

  const RelocationRequest& request_;
  const BrokerIndex& index_;
  std::span<const PartitionPlacement> placements_;
  const LoadModel& model_;
  const CopyBudget& budget_;
  std::vector<std::vector<const PartitionPlacement*>> movable_;  // by broker
};

}  // namespace

std::vector<std::string> describe_disk_limits(const Balancing& balancing, const LoadModel& model,
                                              const CopyBudget& budget) {
  return LimitFinder(balancing, model, budget).describe();
}

}  // namespace topickeeper::placement

#include "planner/placement/broker_eligibility.h"

#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "base/lookup.h"
#include "base/text.h"

namespace topickeeper {
namespace {

struct HardConstraint {
  std::string_view name;  // completes the message "only 2 are ..."
  std::function<bool(BrokerId)> allows;
  Rule rule;
  std::string_view hint;
  const ExcludedBrokers* reasons = nullptr;  // why it rejects each broker, if that varies
};

PlacementError too_few_brokers(const HardConstraint& constraint, int needed, int left,
                               const std::vector<BrokerId>& rejected) {
  PlacementError error{
      constraint.rule,
      fmt::format("it needs {}, and only {} {} {}", counted(needed, "distinct broker"), left,
                  left == 1 ? "is" : "are", constraint.name),
      std::string(constraint.hint)};
  if (!constraint.reasons) return error;
  for (const BrokerId id : rejected) {
    error.message += "; " + describe_exclusion(id, constraint.reasons->at(id));
    error.hint = constraint.reasons->at(id).hint;
  }
  return error;
}

}  // namespace

std::string describe_exclusion(BrokerId id, const Exclusion& exclusion) {
  return fmt::format("broker {} is {}", id, exclusion.reason);
}

BrokerEligibility BrokerEligibility::of(const std::map<BrokerId, Broker>& live,
                                        std::set<BrokerId> drained, ExcludedBrokers excluded) {
  std::set<BrokerId> ids;
  for (const auto& [id, broker] : live) ids.insert(id);
  return {ids, ids, std::move(drained), std::move(excluded)};
}

PlacementResult<void> BrokerEligibility::check_known(const std::vector<BrokerId>& ids) const {
  for (const BrokerId id : ids) {
    if (known.contains(id)) continue;
    return tl::unexpected(PlacementError{
        Rule::placement, fmt::format("broker {} is neither live nor in any assignment", id),
        fmt::format("the live brokers are {}", to_string(Replicas(live.begin(), live.end())))});
  }
  return {};
}

PlacementResult<std::vector<BrokerId>> BrokerEligibility::eligible(
    const std::vector<BrokerId>* allowed, int needed, const Replicas& holding) const {
  if (allowed) {
    if (auto checked = check_known(*allowed); !checked) return tl::unexpected(checked.error());
  }
  const HardConstraint in_cluster{"in the cluster", [](BrokerId) { return true; }, Rule::placement,
                                  "lower replicationFactor, or add brokers"};
  const HardConstraint is_listed{"listed in brokers",
                                 [&](BrokerId id) { return !allowed || contains(*allowed, id); },
                                 Rule::placement, "lower replicationFactor, or list more brokers"};
  const HardConstraint is_not_drained{"not drained",
                                      [&](BrokerId id) { return !drained.contains(id); },
                                      Rule::placement, "add a broker before draining another"};
  const HardConstraint is_not_excluded{
      "open to new replicas",
      [&](BrokerId id) { return !excluded.contains(id) || contains(holding, id); }, Rule::placement,
      "", &excluded};
  const HardConstraint is_live{
      "live", [&](BrokerId id) { return live.contains(id) || contains(holding, id); }, Rule::busy,
      "run again once the brokers that are down are back"};

  std::vector<BrokerId> pool(known.begin(), known.end());
  for (const HardConstraint& constraint :
       {in_cluster, is_listed, is_not_drained, is_not_excluded, is_live}) {
    const auto first_rejected = std::stable_partition(pool.begin(), pool.end(), constraint.allows);
    const std::vector<BrokerId> rejected(first_rejected, pool.end());
    pool.erase(first_rejected, pool.end());
    if (count_of(pool) < needed)
      return tl::unexpected(too_few_brokers(constraint, needed, count_of(pool), rejected));
  }
  return pool;
}

}  // namespace topickeeper

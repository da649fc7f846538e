#include "planner/placement/broker_eligibility.h"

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
};

}  // namespace

BrokerEligibility BrokerEligibility::of(const std::map<BrokerId, Broker>& live,
                                        std::set<BrokerId> drained) {
  std::set<BrokerId> ids;
  for (const auto& [id, broker] : live) ids.insert(id);
  return {ids, ids, std::move(drained)};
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
  const HardConstraint is_live{
      "live", [&](BrokerId id) { return live.contains(id) || contains(holding, id); }, Rule::busy,
      "run again once the brokers that are down are back"};

  std::vector<BrokerId> pool(known.begin(), known.end());
  for (const HardConstraint& constraint : {in_cluster, is_listed, is_not_drained, is_live}) {
    std::erase_if(pool, std::not_fn(constraint.allows));
    if (count_of(pool) >= needed) continue;
    return tl::unexpected(PlacementError{
        constraint.rule,
        fmt::format("it needs {}, and only {} {} {}", counted(needed, "distinct broker"),
                    pool.size(), pool.size() == 1 ? "is" : "are", constraint.name),
        std::string(constraint.hint)});
  }
  return pool;
}

}  // namespace topickeeper

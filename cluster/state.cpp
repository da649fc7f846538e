#include "cluster/state.h"

#include <set>

#include "base/text.h"

namespace topickeeper {

std::vector<BrokerId> State::down_brokers(const Assignment& assignment) const {
  std::set<BrokerId> down;
  for (const Replicas& replicas : assignment) {
    for (const BrokerId id : replicas) {
      if (!brokers.contains(id)) down.insert(id);
    }
  }
  return {down.begin(), down.end()};
}

std::string describe_down(const std::vector<BrokerId>& brokers) {
  if (brokers.size() == 1) return fmt::format("broker {} is down", brokers.front());
  return fmt::format("brokers {} are down", join(brokers, ", "));
}

}  // namespace topickeeper

#include "planner/placement/broker_index.h"

#include <algorithm>

#include "base/lookup.h"

namespace topickeeper::placement {

BrokerIndex::BrokerIndex(const RelocationRequest& request)
    : eligibility_(BrokerEligibility::of(request.live, request.drained, request.excluded)) {
  for (const ExistingTopic& topic : request.topics) {
    for (const Replicas& replicas : *topic.current) {
      eligibility_.known.insert(replicas.begin(), replicas.end());
    }
  }
  std::map<std::string_view, int> named_racks;
  for (const BrokerId id : eligibility_.known) {
    const Broker* broker = find_in(request.live, id);
    const std::string* rack = broker ? &broker->rack : find_in(request.down_racks, id);
    // A broker that has no rack, or whose rack is unknown, counts as a rack of its own.
    const bool has_rack = rack && !rack->empty();
    racks_.push_back(has_rack ? named_racks.try_emplace(*rack, size()).first->second : size());
    live_.push_back(broker != nullptr);
    drained_.push_back(request.drained.contains(id));
    excluded_.push_back(request.excluded.contains(id));
    ids_.push_back(id);
  }
}

int BrokerIndex::number(BrokerId id) const {
  return static_cast<int>(std::lower_bound(ids_.begin(), ids_.end(), id) - ids_.begin());
}

Brokers BrokerIndex::numbers(const Replicas& replicas) const {
  Brokers brokers = replicas;
  for (int& broker : brokers) broker = number(broker);
  return brokers;
}

bool BrokerIndex::may_hold(int broker, const ExistingTopic& topic) const {
  if (drained_[broker]) return false;
  return !topic.allowed ||
         std::binary_search(topic.allowed->begin(), topic.allowed->end(), id(broker));
}

Brokers BrokerIndex::eligible_for(const ExistingTopic& topic) const {
  Brokers brokers;
  for (int broker = 0; broker < size(); ++broker) {
    if (takes_replicas(broker) && may_hold(broker, topic)) brokers.push_back(broker);
  }
  return brokers;
}

}  // namespace topickeeper::placement

#pragma once

#include <deque>

#include "planner/placement/broker_index.h"
#include "planner/placement/layout.h"

namespace topickeeper::placement {

// Gives partitions their first seating: one that meets the hard constraints, and says which seats
// balancing may still move. The seatings point into the usher, which has to outlive them.
class Usher {
 public:
  // `census` counts the current replicas, and is kept up to date.
  Usher(const RelocationRequest& request, const Site& site, Census& census)
      : request_(request), site_(site), census_(census) {}

  // Precondition: the partition has enough eligible brokers.
  Seating seat(int topic, int partition);

 private:
  const Brokers& pool_of(const ExistingTopic& topic);
  Brokers heirs_of(const Replicas& current, const ExistingTopic& topic) const;
  int rack_mates(const Seating& seating, int broker) const;

  void shrink(Seating& seating, int size);
  void fill(Seating& seating, int size, const Brokers& heirs) const;

  const RelocationRequest& request_;
  const Site& site_;
  Census& census_;
  std::map<const std::vector<BrokerId>*, Brokers> pools_;  // by list of allowed brokers
  std::deque<Brokers> survivor_pools_;
};

}  // namespace topickeeper::placement
